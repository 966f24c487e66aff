"""The options that shape an artifact. Imports nothing heavy."""

import msgspec

from ..formats.errors import OptionError
from ..formats.limits import MAX_MAGNITUDE, PROFILES
from ..formats.units import parse_distance


class CompileOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    fit: bool = False
    profile: str = "portable"
    tolerance: str | None = None  # A distance such as "0.5mm" or "0.05%"; None is exact.
    unit_scale: float = 1.0  # Metres per source unit.
    collision: bool = False
    scene: int | str | None = None  # An index or a name; None is the file's own choice.
    max_repair_error: str | None = None  # A distance.
    max_texture: int | None = None  # Pixels along the longest side.
    external_images: bool = False

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise OptionError(f"the profile must be one of {', '.join(PROFILES)}, not {self.profile!r}")
        if not 1 / MAX_MAGNITUDE <= self.unit_scale <= MAX_MAGNITUDE:
            raise OptionError(f"the unit scale must be from 1e-6 to 1e6, not {self.unit_scale}")
        if self.tolerance is not None and parse_distance(self.tolerance).value == 0:
            raise OptionError("the tolerance must be above zero; leave it out for an exact artifact")
        if self.max_repair_error is not None:
            parse_distance(self.max_repair_error)
        if self.max_texture is not None and self.max_texture < 1:
            raise OptionError(f"the largest texture side must be at least 1, not {self.max_texture}")
        if isinstance(self.scene, str) and self.scene.encode(errors="replace").decode() != self.scene:
            raise OptionError(f"the scene name {self.scene!r} is not valid Unicode")  # No job could store it.
        if isinstance(self.scene, int) and self.scene < 0:
            raise OptionError(f"a scene index cannot be negative, as {self.scene} is")
