"""Verifying built models through the library."""

import tempfile
from pathlib import Path

import numpy as np

from rigc.verifier.reference.donor import read_donor
from rigc.verifier.reference.edits import apply_edits
from rigc.verifier.reference.posing import clip_poses, pose_draw, rest_pose
from rigc.verifier.reference.source import read_reference
from rigc.verifier.verification import verify_model

from . import rigs, shapes
from .compiling import model_of
from .gltf_builder import Gltf


def source_of(source, read=read_reference, **options):
    """The reference's reading of a Gltf, bytes or a path."""
    if isinstance(source, Path):
        return read(source, **options)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "moves.glb" if read is read_donor else "model.glb")
        path.write_bytes(source.glb() if isinstance(source, Gltf) else source)
        return read(path, **options)


def surface_of(source, clip=None, seconds=0.0, draw=0):
    poses = rest_pose(source) if clip is None else clip_poses(source, source.clips[clip], np.array([seconds]))
    return pose_draw(source.draws[draw], poses)


def verdict_of(source, model=None, *, renderer=None, clips=(), **options):
    """Compare a source with `model`, or else with what it compiles to under the options."""
    model = model or model_of(source, **options)
    reference = source_of(source, scene=model.provenance.scene, unit_scale=model.provenance.unit_scale)
    reference = apply_edits(reference, model.provenance.edits)
    return verify_model(reference, model, renderer=renderer, clips=[source_of(clip, read_donor) for clip in clips])


def errors(verdict):
    return {finding.code for finding in verdict.findings if finding.severity == "error"}


def dressed_limb():
    """A limb of three joints with two textures, a morph, vertex colours and a clip: something for every fault."""
    heights = shapes.tube(3, 0.25, 9, 8)["positions"][:, 1] / 3
    colors = np.column_stack([1 - 0.8 * heights, 0.2 + 0.8 * heights, 0.3 + 0 * heights])
    return rigs.limb(3, normal_map=True, morph=True, COLOR_0=colors)
