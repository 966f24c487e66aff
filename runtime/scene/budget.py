"""Counts what a world asks of the GPU, from its artifacts' censuses alone: nothing is posed or uploaded."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from ...formats.findings import Finding
from ...formats.limits import MIB, PALETTE_MATRIX_BYTES, WIDE, Profile
from .presentation import Presentation
from .world_file import fault

if TYPE_CHECKING:
    from .layout import Group

MAX_OBJECTS = 65_536  # In a presentation, and instances in a world.
MAX_POSED_NODES = 2_000_000  # Summed over instances.

_CONTRIBUTORS = 5
_MODELS_NAMED = 3


class ModelUse(msgspec.Struct, frozen=True):
    """An entry of the world, with all its copies."""

    name: str
    artifact: str
    instances: int
    objects: int  # Drawn primitives.
    triangles: int
    palette_matrices: int
    gpu_bytes: int  # What its instances add to the artifact's shared bytes.


class ArtifactUse(msgspec.Struct, frozen=True):
    artifact: str  # The first path by which the world names this content.
    content_id: str
    models: tuple[str, ...]
    instances: int
    palette_matrices: int
    texture_bytes: int
    shared_bytes: int  # Geometry, materials and textures, which are uploaded once.
    gpu_bytes: int  # Those, and what its instances add.


class Budget(msgspec.Struct, frozen=True):
    profile: str
    instances: int
    objects: int
    triangles: int
    shapes: int
    lights: int
    palette_matrices: int
    palette_limit: int
    gpu_bytes: int  # The artifacts', and the palette buffer.
    gpu_limit: int
    palette_buffer_bytes: int
    artifacts: tuple[ArtifactUse, ...]  # Most GPU bytes first.
    models: tuple[ModelUse, ...]  # Most palette matrices first.


def palette_buffer_bytes(profile: Profile, skinned: bool) -> int:
    return profile.palette_matrices * PALETTE_MATRIX_BYTES * skinned


def count_budget(groups: "Sequence[Group]", stage: Presentation, profile: Profile) -> Budget:
    by_content: dict[str, list[Group]] = {}
    for group in groups:
        by_content.setdefault(group.asset.id, []).append(group)
    artifacts = sorted(map(_artifact_use, by_content.values()), key=lambda use: -use.gpu_bytes)
    models = sorted(map(_model_use, groups), key=lambda use: (-use.palette_matrices, -use.triangles))
    matrices = sum(use.palette_matrices for use in models)
    buffer = palette_buffer_bytes(profile, matrices > 0)
    return Budget(
        profile=profile.name,
        instances=sum(use.instances for use in models),
        objects=sum(use.objects for use in models),
        triangles=sum(use.triangles for use in models),
        shapes=len(stage.shapes),
        lights=len(stage.lights),
        palette_matrices=matrices,
        palette_limit=profile.palette_matrices,
        gpu_bytes=sum(use.gpu_bytes for use in artifacts) + buffer,
        gpu_limit=profile.gpu_bytes,
        palette_buffer_bytes=buffer,
        artifacts=tuple(artifacts),
        models=tuple(models),
    )


def overruns(budget: Budget, groups: "Iterable[Group]") -> Iterator[Finding]:
    wider = "" if budget.profile == WIDE.name else ' profile = "wide" allows {}.'
    if budget.palette_matrices > budget.palette_limit:
        ranked = sorted(budget.artifacts, key=lambda use: -use.palette_matrices)
        largest = _largest([_palette_share(use) for use in ranked if use.palette_matrices])
        message = (
            f"the world needs {budget.palette_matrices:,} palette matrices and the {budget.profile} profile allows "
            f"{budget.palette_limit:,}; {largest}"
        )
        hint = "Each skinned primitive carries its whole skin: merge meshes and materials, or place fewer characters."
        yield _overrun(
            "PALETTE_LIMIT", budget.palette_matrices, message, hint + wider.format(f"{WIDE.palette_matrices:,}")
        )
    if budget.gpu_bytes > budget.gpu_limit:
        message = (
            f"the world needs {budget.gpu_bytes:,} GPU bytes ({_mebibytes(budget.gpu_bytes)}) and the {budget.profile} "
            f"profile allows {budget.gpu_limit // MIB:,} MiB; {_largest(list(map(_gpu_share, budget.artifacts)))}"
        )
        hint = "Compile with --max-texture N, or use fewer different models."
        yield _overrun("GPU_BUDGET", budget.gpu_bytes, message, hint + wider.format(f"{WIDE.gpu_bytes // MIB:,} MiB"))
    nodes = sum(group.count * group.asset.artifact.census.nodes for group in groups)
    for what, count, most in (
        ("instances", budget.instances, MAX_OBJECTS),
        ("drawn primitives", budget.objects, MAX_OBJECTS),
        ("nodes over all instances", nodes, MAX_POSED_NODES),
    ):
        if count > most:
            message = f"the world has {count:,} {what}, and the limit is {most:,}"
            yield fault("RESOURCE_LIMIT", ("models",), message, "Place fewer models.")
            return


def _overrun(code: str, figure: int, message: str, hint: str) -> Finding:
    return msgspec.structs.replace(fault(code, ("models",), message, hint), figure=figure)


def _model_use(group: "Group") -> ModelUse:
    census, count = group.asset.artifact.census, group.count
    each = (census.draws, census.drawn_triangles, census.palette_matrices, group.asset.instance_bytes)
    return ModelUse(group.name, group.entry.artifact, count, *(count * figure for figure in each))


def _artifact_use(groups: "Sequence[Group]") -> ArtifactUse:
    asset, instances = groups[0].asset, sum(group.count for group in groups)
    census = asset.artifact.census
    return ArtifactUse(
        artifact=groups[0].entry.artifact,
        content_id=asset.id,
        models=tuple(group.name for group in sorted(groups, key=lambda group: -group.count)),
        instances=instances,
        palette_matrices=instances * census.palette_matrices,
        texture_bytes=census.texture_bytes if census.draws else 0,
        shared_bytes=asset.shared_bytes,
        gpu_bytes=asset.shared_bytes + instances * asset.instance_bytes,
    )


def _largest(shares: Sequence[str]) -> str:
    rest = f", and {len(shares) - _CONTRIBUTORS:,} more" if len(shares) > _CONTRIBUTORS else ""
    return f"the largest contributors are {', '.join(shares[:_CONTRIBUTORS])}{rest}"


def _palette_share(use: ArtifactUse) -> str:
    names = ", ".join(use.models[:_MODELS_NAMED]) + ", …" * (len(use.models) > _MODELS_NAMED)
    each = use.palette_matrices // use.instances
    return f"{use.artifact} with {use.palette_matrices:,} ({use.instances:,} × {each:,}, as {names})"


def _gpu_share(use: ArtifactUse) -> str:
    parts = {
        "textures": use.texture_bytes,
        "geometry": use.shared_bytes - use.texture_bytes,
        "instances": use.gpu_bytes - use.shared_bytes,
    }
    most = max(parts, key=parts.__getitem__)
    return f"{use.artifact} with {_mebibytes(use.gpu_bytes)} ({most} {_mebibytes(parts[most])})"


def _mebibytes(count: int) -> str:
    return f"{count / MIB:,.2f} MiB"
