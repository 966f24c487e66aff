"""The presentation: a posed scene as plain data, which is what the renderer draws.

Geometry is named, never held, so this imports no mesh or artifact code. Lengths are metres, Y is up, and matrices are
(3, 4) arrays that act on column vectors. Colours are linear, but for the background, which is as displayed (sRGB).
"""

from dataclasses import dataclass
from typing import Literal

from ...formats.arrays import Floats
from ...formats.errors import CodedError

RIGID_PRESENTATION = 3
SKINNED_PRESENTATION = 4

MAX_LIGHTS = 8
MAX_SOLIDS = 16  # In one shape.

Vector = tuple[float, float, float]
Quadruple = tuple[float, float, float, float]


class PresentationError(CodedError):
    """A presentation or a catalog was refused, and the accepted one stays. `code` is a finding code."""


@dataclass(frozen=True)
class Noise:
    """Mottles a surface. Sampled at the bind pose it moves with the surface; sampled in the world it does not."""

    cell: float  # The size of one blotch.
    strength: float = 0.6  # From 0 to 1.
    space: Literal["bind", "world"] = "bind"


@dataclass(frozen=True, eq=False)
class MeshObject:
    """One draw of a catalog's asset. A vertex is morphed, skinned by the palette, and then transformed."""

    id: str
    asset: str
    draw: int
    transform: Floats  # (3, 4)
    palette: Floats | None = None  # (j, 3, 4): joint world × inverse bind, mirror included. None if rigid.
    morph_weights: Floats | None = None  # One for each target.
    mirrored: bool | None = None  # Whether the winding is reversed. None follows the matrices' determinants.
    tint: Vector = (1.0, 1.0, 1.0)
    emission: Vector = (0.0, 0.0, 0.0)
    visible: bool = True  # If not, it still casts its shadow.
    casts_shadow: bool = True
    noise: Noise | None = None
    # Paint the summed weight of these places in the palette instead of the material. A rigid draw has place 0.
    heat_joints: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Sphere:
    """A solid of a `Shape`."""

    center: Vector
    radius: float


@dataclass(frozen=True)
class Box:
    """A solid of a `Shape`."""

    center: Vector
    size: Vector  # Whole edge lengths.
    rotation: Quadruple = (0.0, 0.0, 0.0, 1.0)  # x, y, z, w
    rounding: float = 0.0  # The radius of its edges.


@dataclass(frozen=True)
class Capsule:
    """A solid of a `Shape`: all within `radius` of a segment."""

    start: Vector
    end: Vector
    radius: float


@dataclass(frozen=True)
class Plane:
    """A solid of a `Shape`: all that lies behind the plane."""

    point: Vector = (0.0, 0.0, 0.0)
    normal: Vector = (0.0, 1.0, 0.0)


Solid = Sphere | Box | Capsule | Plane


@dataclass(frozen=True)
class Shape:
    """A raymarched surface: the union of its solids, smooth if `blend` is above zero."""

    id: str
    solids: tuple[Solid, ...]
    blend: float = 0.0  # Solids nearer to each other than this melt together.
    color: Vector = (0.6, 0.6, 0.6)
    roughness: float = 0.7
    metallic: float = 0.0
    emission: Vector = (0.0, 0.0, 0.0)
    casts_shadow: bool = True
    fade: float | None = None  # It is lost in the background at this distance from its first solid, as a floor may be.


@dataclass(frozen=True)
class DirectionalLight:
    """Parallel light, as the sun's is."""

    direction: Vector  # The way the light travels.
    color: Vector = (1.0, 1.0, 1.0)
    intensity: float = 1.0  # 1 shows a white surface that faces the light as white.
    shadows: bool = True
    softness: float = 0.0  # The radius of a shadow's blur, in texels of the shadow map.


@dataclass(frozen=True)
class PointLight:
    """Light from one place, in all directions."""

    position: Vector
    color: Vector = (1.0, 1.0, 1.0)
    intensity: float = 1.0  # As a directional light's at one metre; it falls with the square of the distance.
    shadows: bool = True
    softness: float = 0.0


Light = DirectionalLight | PointLight


@dataclass(frozen=True)
class Camera:
    """Looks from `position` at `target`."""

    position: Vector
    target: Vector
    up: Vector = (0.0, 1.0, 0.0)
    fov: float = 30.0  # Degrees, from the bottom of the frame to the top.
    height: float | None = None  # If given, the view is orthographic and this tall.


@dataclass(frozen=True, eq=False)
class Lines:
    """Segments drawn over everything else, such as bones and bounds."""

    segments: Floats  # (n, 2, 3)
    color: Vector
    widths: tuple[float, float] = (1.5, 1.5)  # Pixels, at the start and the end of each segment.


@dataclass(frozen=True, eq=False)
class Presentation:
    """A posed scene as plain data, which is what a `Renderer` draws. Colours are linear, but for the background."""

    camera: Camera
    objects: tuple[MeshObject, ...] = ()
    shapes: tuple[Shape, ...] = ()
    lights: tuple[Light, ...] = ()
    lines: tuple[Lines, ...] = ()
    sky: Vector = (0.42, 0.44, 0.48)  # Ambient light from above.
    bounce: Vector = (0.22, 0.21, 0.20)  # Ambient light from below.
    background: Vector = (0.93, 0.94, 0.95)
    # Min and max of the box that directional shadow maps cover. None fits the casters of this frame; a fixed box
    # keeps shadow edges still from one frame to the next.
    shadow_bounds: tuple[Vector, Vector] | None = None
    sort_blended: bool = True  # From the back, by their centres. Otherwise they are drawn in the order given.

    @property
    def format(self) -> int:
        """4 if anything is skinned, else 3."""
        skinned = any(item.palette is not None for item in self.objects)
        return SKINNED_PRESENTATION if skinned else RIGID_PRESENTATION
