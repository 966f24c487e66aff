"""What changed between two versions of one artifact."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

import msgspec
import numpy as np

from ...formats.materials import Material, Sampler, texture_slots
from ...formats.model import Artifact, Model
from ...formats.records import Json
from ...formats.root_motion import root_paths
from ..census.details import slot_image
from ..census.fingerprints import clip_fingerprints
from ..skeleton import compare_skeletons, skeleton_of
from .motion import Motion, measure_motion
from .paired_poses import clip_indices, unique_labels
from .rounding import ClipPair, Rounding

_REST_NOISE = 1e-6  # Metres; float32 rounding in an exporter moves a joint about this far.
_SHADING = {"normals": "normals", "tangents": "tangents", "uv0": "UVs", "uv1": "second UVs", "colors": "vertex colours"}


class Change(msgspec.Struct, omit_defaults=True):
    kind: Literal["format", "edit", "joint", "clip", "material", "mesh"]
    change: Literal["added", "removed", "renamed", "changed"]
    name: str
    detail: str = ""


def compare_artifacts(old: Artifact, new: Artifact) -> tuple[list[Change], Motion]:
    rounding = Rounding(old.model, new.model)
    shared, changed = _paired_clips(old.model, new.model, rounding)
    motion = measure_motion(old.model, new.model, shared, changed)
    changed -= rounding.same_clips([pair for pair in shared if pair[0] in changed], motion.clips)
    changes = [
        *_edit_changes(old.model, new.model),
        *_joint_changes(old.model, new.model, rounding),
        *_clip_changes(old.model, new.model, shared, changed),
        *_material_changes(old.model, new.model),
        *_mesh_changes(old.model, new.model, rounding, motion),
        *_level_changes(old.model, new.model),
    ]
    if old.format != new.format:
        changes.insert(0, Change("format", "changed", new.format.name, f"was {old.format.name}"))
    return changes, motion


def _edit_changes(old: Model, new: Model) -> Iterator[Change]:
    """These say that a change comes from the build's options, and not from the source."""
    before, after = old.provenance.edits, new.provenance.edits
    yield from (Change("edit", "added", str(edit)) for edit in after if edit not in before)
    yield from (Change("edit", "removed", str(edit)) for edit in before if edit not in after)


def _joint_changes(old: Model, new: Model, rounding: Rounding) -> Iterator[Change]:
    found = compare_skeletons(skeleton_of(old), skeleton_of(new), _REST_NOISE + rounding.slack)
    yield from (Change("joint", "added", name) for name in found.extra)
    yield from (Change("joint", "removed", name) for name in found.missing)
    yield from (Change("joint", "changed", name, f"parent {was!r} → {now!r}") for name, was, now in found.reparented)
    yield from (Change("joint", "changed", change.joint, f"{change} at rest") for change in found.rest)


def _paired_clips(old: Model, new: Model, rounding: Rounding) -> tuple[list[ClipPair], set[str]]:
    """The clips of both versions, by name or else by their keys; and the labels of those whose stored keys differ."""
    before, after = clip_indices(old), clip_indices(new)
    old_keys, new_keys = ([digest for digest, _ in clip_fingerprints(model)] for model in (old, new))

    def is_renamed(pair: ClipPair) -> bool:
        _, was, now = pair
        as_long = old.clips.records[was].duration == new.clips.records[now].duration
        return old_keys[was] == new_keys[now] or (as_long and bool(rounding.same_clips([pair], {})))

    gone = [index for label, index in before.items() if label not in after]
    shared = []
    for label, index in after.items():
        if label in before:
            shared.append((label, before[label], index))
        elif pair := next(filter(is_renamed, ((label, former, index) for former in gone)), None):
            shared.append(pair)
            gone.remove(pair[1])
    return shared, {label for label, was, now in shared if old_keys[was] != new_keys[now]}


def _clip_changes(old: Model, new: Model, shared: list[ClipPair], changed: set[str]) -> Iterator[Change]:
    before, formers = list(clip_indices(old)), {label: former for label, former, _ in shared}
    old_paths, new_paths = root_paths(old), root_paths(new)
    for label, index in clip_indices(new).items():
        if (former := formers.get(label)) is None:
            yield Change("clip", "added", label, f"{new.clips.records[index].duration:.3g} s")
            continue
        if before[former] != label:
            yield Change("clip", "renamed", label, f"was {before[former]!r}")
        was, now = old.clips.records[former].duration, new.clips.records[index].duration
        details = [f"{was:.4g} s → {now:.4g} s"] if was != now else []
        if label in changed:
            details.append("keys")
        if not np.array_equal(old_paths.get(former, ()), new_paths.get(index, ())):
            details.append("root motion")
        if former != index:  # Game code may play a clip by its index.
            details.append(f"index {former} → {index}")
        if details:
            yield Change("clip", "changed", label, ", ".join(details))
    kept = set(formers.values())
    yield from (Change("clip", "removed", label) for index, label in enumerate(before) if index not in kept)


def _material_changes(old: Model, new: Model) -> Iterator[Change]:
    before, after = _materials(old), _materials(new)
    yield from (Change("material", "added", name) for name in after if name not in before)
    yield from (Change("material", "removed", name) for name in before if name not in after)
    for name in filter(before.__contains__, after):
        was, now = before[name], after[name]
        fields = [key for key in {**was, **now} if not _alike(was.get(key), now.get(key))]
        # A texture that came or went speaks for its own settings.
        whole = tuple(f"{key}." for key in fields if was.get(key) is None or now.get(key) is None)
        if fields := [key for key in fields if not key.startswith(whole)]:
            details = (f"{key} {_brief(was.get(key))} → {_brief(now.get(key))}" for key in fields)
            yield Change("material", "changed", name, "; ".join(details))


def _materials(model: Model) -> dict[str, dict[str, Json]]:
    """Each material's fields by path, with a texture as its image's size and hash, since indices shift."""
    surfaces = model.surfaces
    labels = unique_labels("material", (material.get("name") for material in surfaces.materials))
    table = {}
    for label, material in zip(labels, surfaces.materials, strict=True):
        # Through their shapes, so that a default reads the same whether or not an exporter writes it out.
        whole = msgspec.to_builtins(msgspec.convert(material, Material))
        fields = dict(_flattened(whole | {"extras": material.get("extras")}, ()))
        for path, slot in texture_slots(material):
            del fields[(*path, "index")]
            image, sampler = slot_image(model, slot), surfaces.textures[slot["index"]].get("sampler")
            info = None if image is None else surfaces.images[image].info
            fields[path] = f"{info.width}×{info.height} {info.sha256[:12]}" if info else "no image"
            wrapping = Sampler() if sampler is None else msgspec.convert(surfaces.samplers[sampler], Sampler)
            fields.update(_flattened(msgspec.to_builtins(wrapping), path))
        table[label] = {
            ".".join(key for key in path if key not in ("pbrMetallicRoughness", "extensions")): value
            for path, value in fields.items()
        }
    return table


def _flattened(table: Mapping[str, Json], path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json]]:
    for key, value in table.items():
        if isinstance(value, dict):
            if path[-1:] == ("extensions",):
                yield (*path, key), True
            yield from _flattened(value, (*path, key))
        elif key != "name":
            yield (*path, key), value


def _alike(was: Json, now: Json) -> bool:
    """Exporters print the same float32 with more or fewer digits."""
    if isinstance(was, list | tuple) and isinstance(now, list | tuple):
        return len(was) == len(now) and all(map(_alike, was, now))
    if isinstance(was, float) and isinstance(now, float):
        return math.isclose(was, now, rel_tol=1e-6, abs_tol=1e-9)
    return bool(was == now)


def _brief(value: Json) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_brief, value[:4]))}{', …' if value[4:] else ''}]"
    if isinstance(value, bool):
        return "off" if value is False else "on"
    return "unset" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)[:60]


def _mesh_changes(old: Model, new: Model, rounding: Rounding, motion: Motion) -> Iterator[Change]:
    before, after = (
        {label: n for n, label in enumerate(unique_labels("mesh", (mesh.name for mesh in model.meshes)))}
        for model in (old, new)
    )
    yield from (Change("mesh", "added", name) for name in after if name not in before)
    yield from (Change("mesh", "removed", name) for name in before if name not in after)
    for name in filter(before.__contains__, after):
        was, now = _mesh_parts(old, before[name]), _mesh_parts(new, after[name])
        counts = [f"{key} {was[key]:,} → {now[key]:,}" for key in ("vertices", "triangles") if was[key] != now[key]]
        # With other counts every array differs, which says nothing more.
        parts = ("materials", "morph targets") if counts else was
        differing = [key for key in parts if not np.array_equal(was[key], now[key])]
        same = rounding.same_parts((before[name], after[name]), was, now, motion) if differing and not counts else ()
        if details := counts + [key for key in differing if key not in same]:
            yield Change("mesh", "changed", name, ", ".join(details))


def _level_changes(old: Model, new: Model) -> Iterator[Change]:
    was, now = (" / ".join(f"{len(each.triangles):,}" for each in m.geometry.levels) or "none" for m in (old, new))
    if was != now:
        yield Change("mesh", "changed", "levels of detail", f"triangles {was} → {now}")


def _mesh_parts(model: Model, mesh: int) -> dict[str, Json]:
    geometry, primitives = model.geometry, model.geometry.primitives
    first, stop = np.searchsorted(primitives.meshes, [mesh, mesh + 1])

    def rows(array: Json, offsets: Json = primitives.vertex_offsets) -> Json:
        part = () if array is None else array[offsets[first] : offsets[stop]]
        return part if np.any(part) else ()  # A mesh that does not use an array has zeros in it.

    labels = [*unique_labels("material", (material.get("name") for material in model.surfaces.materials)), ""]
    return {
        "vertices": int(primitives.vertex_counts[first:stop].sum()),
        "triangles": int(primitives.triangle_counts[first:stop].sum()),
        "materials": list(dict.fromkeys(labels[material] for material in primitives.materials[first:stop])),
        "faces": rows(geometry.triangles, primitives.triangle_offsets),
        "positions": rows(geometry.positions),
        "joint indices": rows(geometry.joints),
        "weights": rows(geometry.weights),
        **{label: rows(getattr(geometry, field)) for field, label in _SHADING.items()},
        "morph targets": model.meshes[mesh].target_count,
        "morph shapes": rows(geometry.morph_positions, primitives.morph_offsets),
    }
