"""What a presentation must satisfy before it is accepted. Like the presentation, this loads no mesh code."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...formats.arrays import Floats, Ints
from ...formats.limits import MAX_MAGNITUDE, Profile
from ..transforms import determinants, is_singular
from .presentation import (
    MAX_LIGHTS,
    MAX_SOLIDS,
    Box,
    Camera,
    Capsule,
    DirectionalLight,
    Light,
    MeshObject,
    Plane,
    Presentation,
    PresentationError,
    Shape,
    Sphere,
)

_LARGEST_FLOAT = 1e30  # Leaves float32 arithmetic some room.


class DrawNeeds(NamedTuple):
    """What one draw's geometry asks of the object that shows it."""

    joints: Ints | None  # The palette places that carry weight, rising. None for a rigid draw.
    targets: int = 0


Needs = Mapping[str, Sequence[DrawNeeds]]  # For each asset, for each draw.


def draw_needs(joints: Ints | None, weights: Floats | None, targets: int) -> DrawNeeds:
    """From a primitive's (v, 4) joint and weight lanes, which are None if it is drawn without a skin."""
    if joints is None or weights is None:
        return DrawNeeds(None, targets)
    return DrawNeeds(np.flatnonzero(np.bincount(joints[weights > 0].astype(np.intp))), targets)


def check_presentation(presentation: Presentation, needs: Needs, profile: Profile) -> None:
    """Raise PresentationError for the first fault."""
    ids = Counter([item.id for item in presentation.objects] + [shape.id for shape in presentation.shapes])
    for name, count in ids.items():
        _require(count == 1, repr(name), f"is the id of {count} objects and shapes")
    for item in presentation.objects:
        _check_object(item, needs, profile)
    _check_palette_total(presentation.objects, profile)
    for shape in presentation.shapes:
        _check_shape(shape)
    _require(len(presentation.lights) <= MAX_LIGHTS, "the scene", f"has more than {MAX_LIGHTS} lights")
    for index, light in enumerate(presentation.lights):
        _check_light(light, f"light {index}")
    for lines in presentation.lines:
        _numbers(lines.segments, (len(lines.segments), 2, 3), "an overlay", "segments")
        _numbers((*lines.color, *lines.widths), (5,), "an overlay", "colour and widths", least=0)
    for name in ("sky", "bounce", "background"):
        _numbers(getattr(presentation, name), (3,), "the scene", name, least=0)
    if presentation.shadow_bounds is not None:
        _numbers(presentation.shadow_bounds, (2, 3), "the scene", "shadow bounds")
    check_camera(presentation.camera)


def check_camera(camera: Camera) -> None:
    who = "the camera"
    way = _numbers(camera.target, (3,), who, "target") - _numbers(camera.position, (3,), who, "position")
    _require(_has_length(way), who, "stands on its own target")
    _require(bool(_numbers(camera.up, (3,), who, "up").any()), who, "has an up direction of no length")
    fov_fault = f"has a field of view of {camera.fov}, not between 0 and 180 degrees"
    _require(1 / _LARGEST_FLOAT < camera.fov < 180, who, fov_fault)
    tall = camera.height is None or 1 / _LARGEST_FLOAT < camera.height < _LARGEST_FLOAT
    _require(tall, who, "needs a height above zero")


def _require(holds: bool, who: str, fault: str, code: str = "PRESENTATION_INVALID") -> None:
    if not holds:
        raise PresentationError(code, f"{who} {fault}")


def _numbers(values: ArrayLike, shape: tuple[int, ...], who: str, what: str, least: float = -_LARGEST_FLOAT) -> Floats:
    array = np.asarray(values, np.float64)
    _require(array.shape == shape, who, f"needs numbers of shape {shape} for its {what}, not {array.shape}")
    bound = " and not negative" if least == 0 else ""
    _require(bool(((array >= least) & (array <= _LARGEST_FLOAT)).all()), who, f"needs its {what} finite{bound}")
    return array


def _check_object(item: MeshObject, needs: Needs, profile: Profile) -> None:
    who = f"object {item.id!r}"
    _require(item.asset in needs, who, f"names the asset {item.asset!r}, which is not in the catalog")
    draws = needs[item.asset]
    _require(0 <= item.draw < len(draws), who, f"names draw {item.draw} of an asset that has {len(draws)}")
    joints, targets = draws[item.draw]
    _require(np.shape(item.transform) == (3, 4), who, f"has a transform of shape {np.shape(item.transform)}")
    in_budget = bool((np.abs(item.transform) <= _LARGEST_FLOAT).all())
    _require(in_budget, who, f"has a transform entry that is not a number within {_LARGEST_FLOAT:g}", "NUMERIC_BUDGET")
    _numbers((*item.tint, *item.emission), (6,), who, "tint and emission", least=0)
    if item.morph_weights is not None:
        _numbers(item.morph_weights, (targets,), who, "morph weights")
    if item.noise is not None:
        sound = item.noise.cell > 1 / _LARGEST_FLOAT and 0 <= item.noise.strength <= 1
        _require(sound, who, "needs a noise cell above zero and a noise strength from 0 to 1")
    if joints is None:
        _require(item.palette is None, who, "has a palette, but its draw is rigid")
    elif item.palette is None:
        _require(False, who, "is skinned and has no palette", "PALETTE_TOO_SHORT")
    else:
        _check_palette(np.asarray(item.palette), joints, who, profile)


def _check_palette(palette: Floats, joints: Ints, who: str, profile: Profile) -> None:
    _require(palette.shape[1:] == (3, 4), who, f"has a palette of shape {palette.shape}, not (joints, 3, 4)")
    size, last = len(palette), int(joints.max(initial=0))
    limit = f"the {profile.name} profile allows {profile.skin_joints:,}"
    _require(size <= profile.skin_joints, who, f"has {size:,} palette matrices; {limit}", "SKIN_JOINT_LIMIT")
    _require(last < size, who, f"has {size} palette matrices, but its mesh follows joint {last}", "PALETTE_TOO_SHORT")
    largest = _LARGEST_FLOAT if profile.any_orientation else MAX_MAGNITUDE
    in_budget = (np.abs(palette) <= largest).all(axis=(1, 2))
    fault = f"has an entry in palette matrix {in_budget.argmin()} that is not a number within {largest:g}"
    _require(bool(in_budget.all()), who, fault, "NUMERIC_BUDGET")
    if profile.any_orientation or not len(joints):
        return
    weighted = palette[joints].astype(np.float64)
    singular = is_singular(weighted)
    _require(not singular.any(), who, f"has a singular matrix for joint {joints[singular.argmax()]}", "POSE_SINGULAR")
    mirrored = determinants(weighted) < 0
    odd = mirrored != mirrored[0]
    fault = f"mirrors only one of joints {joints[0]} and {joints[odd.argmax()]}"
    _require(not odd.any(), who, fault, "SKIN_MIXED_ORIENTATION")


def _check_palette_total(objects: Sequence[MeshObject], profile: Profile) -> None:
    sizes = Counter({item.id: len(item.palette) for item in objects if item.palette is not None})
    if sizes.total() > profile.palette_matrices:
        largest = ", ".join(f"{name!r} ({size})" for name, size in sizes.most_common(3))
        raise PresentationError(
            "PALETTE_LIMIT",
            f"the scene has {sizes.total():,} palette matrices and the {profile.name} profile allows "
            f"{profile.palette_matrices:,}; the largest palettes are those of {largest}",
        )


def _check_shape(shape: Shape) -> None:
    who = f"shape {shape.id!r}"
    _require(1 <= len(shape.solids) <= MAX_SOLIDS, who, f"has {len(shape.solids)} solids, not 1 to {MAX_SOLIDS}")
    for name in ("color", "emission"):
        _numbers(getattr(shape, name), (3,), who, name, least=0)
    for name in ("blend", "roughness", "metallic"):
        _numbers(getattr(shape, name), (), who, name, least=0)
    _require(shape.fade is None or shape.fade > 1 / _LARGEST_FLOAT, who, "needs a fade distance above zero")
    for solid in shape.solids:
        match solid:
            case Sphere(center, radius):
                _numbers(center, (3,), who, "center")
                _require(0 < radius < _LARGEST_FLOAT, who, "needs a radius above zero")
            case Capsule(start, end, radius):
                _numbers((*start, *end), (6,), who, "start and end")
                _require(0 < radius < _LARGEST_FLOAT, who, "needs a radius above zero")
            case Box(center, size, rotation, rounding):
                _numbers(center, (3,), who, "center")
                _numbers((*size, rounding), (4,), who, "size and rounding", least=0)
                _require(_has_length(_numbers(rotation, (4,), who, "rotation")), who, "has a rotation of no length")
            case Plane(point, normal):
                _numbers(point, (3,), who, "point")
                _require(_has_length(_numbers(normal, (3,), who, "normal")), who, "has a normal of no length")


def _check_light(light: Light, who: str) -> None:
    _numbers((*light.color, light.intensity, light.softness), (5,), who, "colour, intensity and softness", least=0)
    if isinstance(light, DirectionalLight):
        _require(_has_length(_numbers(light.direction, (3,), who, "direction")), who, "has a direction of no length")
    else:
        _numbers(light.position, (3,), who, "position")


def _has_length(vector: Floats) -> bool:
    return bool(np.abs(vector).max() > 1 / _LARGEST_FLOAT)
