"""rigc, an offline compiler for skinned glTF models. Names load on first use, so importing this is cheap."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.0.0"

if TYPE_CHECKING:
    from .compiler.api import CompileResult as CompileResult
    from .compiler.api import compile_model as compile_model
    from .compiler.options import CompileOptions as CompileOptions
    from .formats.census import Census as Census
    from .formats.errors import ArtifactError as ArtifactError
    from .formats.errors import OptionError as OptionError
    from .formats.errors import RigcError as RigcError
    from .formats.errors import SetupError as SetupError
    from .formats.findings import Finding as Finding
    from .formats.findings import Severity as Severity
    from .formats.manifest import Manifest as Manifest
    from .formats.manifest import ManifestError as ManifestError
    from .formats.manifest import read_manifest as read_manifest
    from .formats.model import Artifact as Artifact
    from .formats.reader import read_artifact as read_artifact
    from .jobs.worlds import save_checkpoint as save_checkpoint
    from .runtime.clip_bounds import clip_bounds as clip_bounds
    from .runtime.errors import PoseError as PoseError
    from .runtime.errors import RestPoseWarning as RestPoseWarning
    from .runtime.errors import RigMismatchError as RigMismatchError
    from .runtime.errors import SelectionError as SelectionError
    from .runtime.export import export_glb as export_glb
    from .runtime.player import ModelSkeletonPlayer as ModelSkeletonPlayer
    from .runtime.pose import Pose as Pose
    from .runtime.pose import PoseObject as PoseObject
    from .runtime.pose import Poses as Poses
    from .runtime.root_motion import RootMotion as RootMotion
    from .runtime.scene.objects import pose_objects as pose_objects
    from .runtime.scene.presentation import Box as Box
    from .runtime.scene.presentation import Camera as Camera
    from .runtime.scene.presentation import Capsule as Capsule
    from .runtime.scene.presentation import DirectionalLight as DirectionalLight
    from .runtime.scene.presentation import Lines as Lines
    from .runtime.scene.presentation import MeshObject as MeshObject
    from .runtime.scene.presentation import Noise as Noise
    from .runtime.scene.presentation import Plane as Plane
    from .runtime.scene.presentation import PointLight as PointLight
    from .runtime.scene.presentation import Presentation as Presentation
    from .runtime.scene.presentation import PresentationError as PresentationError
    from .runtime.scene.presentation import Shape as Shape
    from .runtime.scene.presentation import Sphere as Sphere
    from .runtime.scene.stream import SceneReceiver as SceneReceiver
    from .runtime.scene.stream import SceneSender as SceneSender
    from .runtime.scene.world import World as World
    from .runtime.scene.world import WorldResult as WorldResult
    from .runtime.scene.world import compile_world as compile_world
    from .runtime.scene.world_file import WorldError as WorldError
    from .verifier.renderer import Renderer as Renderer
    from .verifier.renderer.models import asset_of as asset_of
    from .verifier.world_studio import admit_artifacts as admit_artifacts
    from .verifier.world_studio import render_world as render_world

_HOMES = {
    "Artifact": "formats.model",
    "ArtifactError": "formats.errors",
    "Box": "runtime.scene.presentation",
    "Camera": "runtime.scene.presentation",
    "Capsule": "runtime.scene.presentation",
    "Census": "formats.census",
    "CompileOptions": "compiler.options",
    "CompileResult": "compiler.api",
    "DirectionalLight": "runtime.scene.presentation",
    "Finding": "formats.findings",
    "Lines": "runtime.scene.presentation",
    "Manifest": "formats.manifest",
    "ManifestError": "formats.manifest",
    "MeshObject": "runtime.scene.presentation",
    "ModelSkeletonPlayer": "runtime.player",
    "Noise": "runtime.scene.presentation",
    "OptionError": "formats.errors",
    "Plane": "runtime.scene.presentation",
    "PointLight": "runtime.scene.presentation",
    "Pose": "runtime.pose",
    "PoseError": "runtime.errors",
    "PoseObject": "runtime.pose",
    "Poses": "runtime.pose",
    "Presentation": "runtime.scene.presentation",
    "PresentationError": "runtime.scene.presentation",
    "Renderer": "verifier.renderer",
    "RestPoseWarning": "runtime.errors",
    "RigMismatchError": "runtime.errors",
    "RigcError": "formats.errors",
    "RootMotion": "runtime.root_motion",
    "SceneReceiver": "runtime.scene.stream",
    "SceneSender": "runtime.scene.stream",
    "SelectionError": "runtime.errors",
    "SetupError": "formats.errors",
    "Severity": "formats.findings",
    "Shape": "runtime.scene.presentation",
    "Sphere": "runtime.scene.presentation",
    "World": "runtime.scene.world",
    "WorldError": "runtime.scene.world_file",
    "WorldResult": "runtime.scene.world",
    "admit_artifacts": "verifier.world_studio",
    "asset_of": "verifier.renderer.models",
    "clip_bounds": "runtime.clip_bounds",
    "compile_model": "compiler.api",
    "compile_world": "runtime.scene.world",
    "export_glb": "runtime.export",
    "pose_objects": "runtime.scene.objects",
    "read_artifact": "formats.reader",
    "read_manifest": "formats.manifest",
    "render_world": "verifier.world_studio",
    "save_checkpoint": "jobs.worlds",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rigc' has no attribute {name!r}")
    value = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
