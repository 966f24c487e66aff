"""The options that shape an artifact. Imports nothing heavy."""

from typing import TYPE_CHECKING, Any

import msgspec

from ..formats.errors import OptionError
from .option_kinds import Cut
from .option_table import OPTIONS
from .presets import PRESET, with_preset

if TYPE_CHECKING:
    from ..formats.records import Edit


class CompileOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of a compile, by keyword. A bad value raises OptionError."""

    # Each field has a row in `option_table.OPTIONS`.
    fit: bool = False
    profile: str = "portable"
    tolerance: str | None = None  # A distance such as "0.5mm" or "0.05%"; None is exact.
    unit_scale: float = 1.0  # Metres per source unit.
    collision: bool = False
    scene: int | str | None = None  # An index or a name; None is the file's own choice.
    max_repair_error: str | None = None  # A distance.
    max_texture: int | None = None  # Pixels along the longest side.
    external_images: bool = False
    textures: str = "keep"
    texture_quality: int | str = 75  # A SSIMULACRA 2 score, or "lossless".
    joint_map: tuple[tuple[str, str], ...] | dict[str, str] = ()  # A joint, and the one that it follows.
    cut_clips: tuple[Any, ...] = ()  # Each is given as a dict of name, start, end and take, and kept as a Cut.
    rename_clips: tuple[tuple[str, str], ...] | dict[str, str] = ()  # Old names and new; kept as pairs.
    keep_clips: tuple[str, ...] = ()  # Globs of clip names, like the next three.
    drop_clips: tuple[str, ...] = ()
    in_place: tuple[str, ...] = ()
    in_place_turn: tuple[str, ...] = ()
    only_clips: bool = False
    keep_nodes: tuple[str, ...] = ()  # Globs of node names.
    prune: bool = False
    merge_draws: bool = False
    prune_nodes: bool = False
    simplify: str | None = None  # A distance.
    max_triangles: int | None = None
    lods: tuple[str, ...] = ()  # Distances.
    glb: str | None = None  # "plain" or "meshopt".

    @classmethod
    def from_preset(cls, name: str, **options: Any) -> "CompileOptions":
        """The options of "web", "mobile" or "engine", with any others laid over them."""
        return cls(**with_preset(options | {PRESET: name}))

    def __post_init__(self) -> None:
        for option in OPTIONS:
            if (value := getattr(self, option.name)) != DEFAULT_OPTIONS[option.name]:
                msgspec.structs.force_setattr(self, option.name, option.kind.checked(value, option.subject))
        if (self.textures, self.texture_quality) == ("ktx2", "lossless"):
            raise OptionError("KTX2 textures cannot be lossless: ask for a score, or for WebP")


DEFAULT_OPTIONS: dict[str, Any] = dict(
    zip(CompileOptions.__struct_fields__, CompileOptions.__struct_defaults__, strict=True)
)


def changed_options(options: CompileOptions) -> dict[str, Any]:
    """Only what differs from the defaults, so that a new option leaves stored jobs and manifests as they are."""
    values = msgspec.structs.asdict(options)
    return {name: as_stored(value) for name, value in values.items() if value != DEFAULT_OPTIONS[name]}


def requested_edits(options: CompileOptions) -> "tuple[Edit, ...]":
    from ..formats.records import Edit  # A build with nothing to do needs no record of an artifact.

    changed = changed_options(options)
    return tuple(Edit(each.name, changed[each.name]) for each in OPTIONS if each.is_edit and each.name in changed)


def as_stored(value: object) -> object:
    """An option's value as it comes back from JSON."""
    if isinstance(value, Cut):
        return {name: field for name, field in value._asdict().items() if field is not None}
    return [as_stored(item) for item in value] if isinstance(value, tuple) else value
