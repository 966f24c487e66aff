"""The part of a world that has no mesh: its camera, lights, shapes and colours."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ...formats.findings import Finding
from .presentation import (
    MAX_LIGHTS,
    Box,
    Camera,
    Capsule,
    DirectionalLight,
    Light,
    Plane,
    PointLight,
    Presentation,
    Quadruple,
    Shape,
    Solid,
    Sphere,
    Vector,
)
from .world_file import Document, fault

MAX_SHAPES = 1_024  # Each is a pass over its part of the frame and of every shadow map.

_DEFAULT_CAMERA = Camera((5.0, 4.0, 9.0), (0.0, 1.0, 0.0))
_DEFAULT_SUN = DirectionalLight((0.3, -0.8, -0.55), (1.0, 0.96, 0.9), 0.9, softness=2.0)
_SOLIDS: dict[str, type[Solid]] = {"sphere": Sphere, "box": Box, "capsule": Capsule, "plane": Plane}
_SHAPE_KEYS = ("blend", "color", "roughness", "metallic", "emission", "casts_shadow", "fade")
_SHORTEST = 1e-9  # Of a direction.
_QUATERNION_SLACK = 0.05  # People type 0.7 for √½.


def linear_color(value: str | Sequence[float]) -> Vector:
    """From "#rrggbb", which is sRGB, or from three numbers, which are linear already."""
    if isinstance(value, str):
        shown = [channel / 255 for channel in bytes.fromhex(value[1:])]
        value = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shown]
    red, green, blue = map(float, value)
    return red, green, blue


def _displayed_color(value: str | Sequence[float]) -> Vector:
    if isinstance(value, str):
        red, green, blue = (channel / 255 for channel in bytes.fromhex(value[1:]))
    else:
        red, green, blue = (c * 12.92 if c <= 0.0031308 else 1.055 * min(c, 1) ** (1 / 2.4) - 0.055 for c in value)
    return red, green, blue


def quaternion(rotation: float | Sequence[float]) -> Quadruple:
    """From degrees about Y, degrees about the fixed X, Y and Z axes in that order, or a quaternion."""
    angles = rotation if isinstance(rotation, Sequence) else (0, rotation, 0)
    if len(angles) == 4:
        x, y, z, w = map(float, angles)
        return x, y, z, w
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(math.radians(a) / 2), math.cos(math.radians(a) / 2)) for a in angles)
    return (
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )


def geometry_faults(table: Document, keys: tuple[str, ...]) -> Iterator[Finding]:
    """What a schema cannot say of the directions and the rotation in one table."""
    for key in ("direction", "normal", "up"):
        if key in table and math.hypot(*table[key]) < _SHORTEST:
            yield fault("WORLD_INVALID", (*keys, key), "a direction needs a length above 0")
    length = math.hypot(*quaternion(table.get("rotation", 0)))
    if abs(length - 1) > _QUATERNION_SLACK:
        message = f"four numbers are a quaternion [x, y, z, w], whose length must be 1, not {length:.3g}"
        yield fault("WORLD_INVALID", (*keys, "rotation"), message, "For angles in degrees, give three numbers.")


def stage_faults(world: Document) -> Iterator[Finding]:
    for section, most in (("shapes", MAX_SHAPES), ("lights", MAX_LIGHTS)):
        tables = world.get(section, {})
        if len(tables) > most:
            yield fault("RESOURCE_LIMIT", (section,), f"there are {len(tables):,}, and the limit is {most:,}")
        for name, table in tables.items():
            yield from geometry_faults(table, (section, name))
            for index, solid in enumerate(table.get("solids", ())):
                yield from geometry_faults(solid, (section, name, "solids", str(index)))
            if name in world.get("models", {}) or (section == "lights" and name in world.get("shapes", {})):
                message = "models, shapes and lights share one set of names, and this one is taken"
                yield fault("WORLD_INVALID", (section, name), message)
    if camera := world.get("camera"):
        yield from geometry_faults(camera, ("camera",))
        if math.dist(camera["position"], camera["target"]) < _SHORTEST:
            yield fault("WORLD_INVALID", ("camera", "target"), "the camera stands on its own target")


def stage_of(world: Document) -> Presentation:
    """The world without its models."""
    colors: dict[str, Any] = {key: linear_color(world[key]) for key in ("sky", "bounce") if key in world}
    if "background" in world:
        colors["background"] = _displayed_color(world["background"])
    return Presentation(
        Camera(**_fields(world["camera"])) if "camera" in world else _DEFAULT_CAMERA,
        shapes=tuple(_shape(name, table) for name, table in world.get("shapes", {}).items()),
        lights=tuple(map(_light, world["lights"].values())) if "lights" in world else (_DEFAULT_SUN,),
        **colors,
    )


def _fields(table: Document) -> dict[str, Any]:
    """A table's values as the presentation's records hold them."""
    fields: dict[str, Any] = {}
    for key, value in table.items():
        if key in ("color", "emission"):
            fields[key] = linear_color(value)
        elif key == "rotation":
            fields[key] = quaternion(value)
        elif isinstance(value, bool):
            fields[key] = value
        elif key not in ("type", "solids"):
            fields[key] = tuple(map(float, value)) if isinstance(value, list) else float(value)
    return fields


def _light(table: Document) -> Light:
    return (PointLight if table["type"] == "point" else DirectionalLight)(**_fields(table))


def _solid(table: Document) -> Solid:
    fields = {key: value for key, value in _fields(table).items() if key not in _SHAPE_KEYS}
    if table["type"] in ("sphere", "box"):
        fields.setdefault("center", (0.0, 0.0, 0.0))
    return _SOLIDS[table["type"]](**fields)


def _shape(name: str, table: Document) -> Shape:
    look = {key: value for key, value in _fields(table).items() if key in _SHAPE_KEYS}
    return Shape(name, tuple(map(_solid, table.get("solids", [table]))), **look)
