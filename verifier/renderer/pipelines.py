"""The 17 pipelines of forward-shaders.6, and the layouts that they share."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from ...formats.limits import EXTRA_VERTEX_BYTES, INFLUENCE_BYTES, INSTANCE_BYTES
from .device import Gpu
from .resources import Owner

SHADER_SET = "forward-shaders.6"
COLOR_FORMAT = "rgba8unorm"
DEPTH_FORMAT = "depth32float"

# WGSL has no includes, so a module is its files end to end.
_MODULES = {
    "mesh_color": ("view", "lighting", "skinning", "material", "mesh_color"),
    "mesh_shadow": ("view", "skinning", "material", "mesh_shadow"),
    "sdf_color": ("view", "lighting", "sdf", "sdf_color"),
    "sdf_shadow": ("view", "sdf", "sdf_shadow"),
    "lines": ("view", "lighting", "lines"),
}


def _stream(stride: int, first_location: int, *formats: str, step: str = "vertex") -> dict[str, Any]:
    attributes, offset = [], 0
    for location, attribute_format in enumerate(formats, first_location):
        attributes.append({"format": attribute_format, "offset": offset, "shader_location": location})
        offset += 4 * int(attribute_format[-1])
    return {"array_stride": stride, "step_mode": step, "attributes": attributes}


# In slot order. A skinned pipeline has the influences in one more slot.
_MESH_STREAMS = [
    _stream(INSTANCE_BYTES, 9, *["float32x4"] * 7, step="instance"),
    _stream(32, 0, "float32x3", "float32x3", "float32x2"),  # Position, normal, UV.
    _stream(16, 3, "float32x4"),  # Tangent.
    _stream(EXTRA_VERTEX_BYTES, 4, "float32x4", "float32x2"),  # Colour, second UV.
    _stream(12, 6, "float32x3"),  # Bind-pose position.
]
_INFLUENCE_STREAM = _stream(INFLUENCE_BYTES, 7, "uint32x4", "float32x4")
_LINE_STREAM = _stream(44, 0, "float32x4", "float32x4", "float32x3", step="instance")

_MOVING_UNIFORM = {"buffer": {"type": "uniform", "has_dynamic_offset": True}}
_UNIFORM = {"buffer": {"type": "uniform"}}
_TEXTURE_SLOT: list[dict[str, Any]] = [{"texture": {"sample_type": "float"}}, {"sampler": {}}]
_GROUPS: dict[str, list[dict[str, Any]]] = {
    "view": [_MOVING_UNIFORM],
    "lit view": [
        _MOVING_UNIFORM,
        _UNIFORM,
        {"texture": {"sample_type": "depth", "view_dimension": "2d-array"}},
        {"sampler": {"type": "comparison"}},
    ],
    "material": [_UNIFORM, *_TEXTURE_SLOT * 5],
    "palettes": [{"buffer": {"type": "read-only-storage"}}],
    "shape": [_MOVING_UNIFORM],
}

_OVER = {
    "color": {"src_factor": "src-alpha", "dst_factor": "one-minus-src-alpha", "operation": "add"},
    "alpha": {"src_factor": "zero", "dst_factor": "one", "operation": "add"},
}


class _Recipe(NamedTuple):
    name: str
    module: str
    vertex: str
    groups: tuple[str, ...]
    streams: list[dict[str, Any]]
    double_sided: bool = True
    blended: bool = False


def mesh_pipeline(stage: str, placing: str, double_sided: bool, blended: bool = False) -> str:
    """`stage` is color or shadow, and `placing` is rigid, skinned or cpu."""
    return f"{stage}-{placing}-{'double' if double_sided else 'single'}{'-blended' if blended else ''}"


def _recipes() -> Iterator[_Recipe]:
    for stage, placing, blended in (
        ("color", "rigid", False),
        ("color", "rigid", True),
        ("color", "skinned", False),
        ("color", "skinned", True),
        ("color", "cpu", False),
        ("shadow", "rigid", False),
        ("shadow", "skinned", False),
    ):
        skinned = placing == "skinned"
        groups = ("lit view" if stage == "color" else "view", "material", *["palettes"] * skinned)
        streams = _MESH_STREAMS + [_INFLUENCE_STREAM] * skinned
        for double_sided in (False, True):
            name = mesh_pipeline(stage, placing, double_sided, blended)
            yield _Recipe(name, f"mesh_{stage}", f"{placing}_vertex", groups, streams, double_sided, blended)
    yield _Recipe("color-sdf", "sdf_color", "screen_vertex", ("lit view", "shape"), [])
    yield _Recipe("shadow-sdf", "sdf_shadow", "screen_vertex", ("view", "shape"), [])
    yield _Recipe("lines", "lines", "line_vertex", ("lit view",), [_LINE_STREAM])


PIPELINE_NAMES = tuple(recipe.name for recipe in _recipes())


def shader_source(module: str) -> str:
    folder = files(__package__) / "shaders"
    return "\n".join((folder / f"{name}.wgsl").read_text(encoding="utf-8") for name in _MODULES[module])


class Pipelines:
    """Made all or none."""

    def __init__(self, device: Gpu) -> None:
        self.owner = owner = Owner(device)
        with owner.all_or_none():
            self.layouts = {name: self._layout(name) for name in _GROUPS}
            modules = {name: owner.make("shader_module", label=name, code=shader_source(name)) for name in _MODULES}
            self.by_name = {recipe.name: self._pipeline(recipe, modules[recipe.module]) for recipe in _recipes()}

    def _layout(self, name: str) -> Gpu:
        stages = "VERTEX" if name == "palettes" else "VERTEX|FRAGMENT"
        entries = [{"binding": n, "visibility": stages, **entry} for n, entry in enumerate(_GROUPS[name])]
        return self.owner.make("bind_group_layout", entries=entries)

    def _pipeline(self, recipe: _Recipe, module: Gpu) -> Gpu:
        overlay = recipe.name == "lines"
        target = {"format": COLOR_FORMAT, "blend": _OVER if recipe.blended else None}
        return self.owner.make(
            "render_pipeline",
            label=recipe.name,
            layout=self.owner.make("pipeline_layout", bind_group_layouts=[self.layouts[g] for g in recipe.groups]),
            vertex={"module": module, "entry_point": recipe.vertex, "buffers": recipe.streams},
            primitive={
                "topology": "triangle-strip" if overlay else "triangle-list",
                "cull_mode": "none" if recipe.double_sided else "back",
            },
            depth_stencil={
                "format": DEPTH_FORMAT,
                "depth_write_enabled": not (recipe.blended or overlay),
                "depth_compare": "always" if overlay else "greater-equal",
            },
            fragment={
                "module": module,
                "entry_point": "fragment",
                "targets": [] if recipe.name.startswith("shadow") else [target],
            },
        )
