"""What golden/ holds. To add an artifact, add a row to ARTIFACTS and run `python -m golden.regenerate`."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

import rigc
from rigc.formats.writer import write_artifact

from . import rigs, shapes
from .fitting import needy_limb
from .gltf_builder import Track, turn
from .humanoids import CENTIMETRES, Human
from .lossy import dancer
from .walkers import walker

FOLDER = Path(__file__).resolve().parents[2] / "golden"
CURRENT = FOLDER / "current"  # What compiles to other content than it did in the first release.
LATER = FOLDER / "later"  # What the first release could not write, and must open.
OPTIONAL_SECTIONS = {"NOTE": b"for a later reader", "RAMP": bytes(range(256)) * 16}  # One raw, and one compressed.


def puppet():
    """A limb of three joints that holds a rigid block, with something for every section of an artifact."""
    tube = shapes.tube(3, rings=7, sides=5)
    normals, uv = tube["NORMAL"], tube["TEXCOORD_0"]
    gltf = rigs.limb(
        3,
        rings=7,
        sides=5,
        normal_map=True,
        morph=True,
        TANGENT=np.column_stack([np.cross((0, 1, 0), normals), np.ones(len(uv))]),
        TEXCOORD_1=uv / 2,
        COLOR_0=np.column_stack([uv, np.ones_like(uv)]),
        targets=[{"POSITION": normals / 4, "NORMAL": 0 * normals + (0, 0.125, 0), "TANGENT": normals / 8}],
    )
    gltf.json["meshes"][0]["weights"] = [0.25]
    gltf.json["skins"][0]["skeleton"] = 0
    gltf.json["textures"][0]["sampler"] = gltf.add("samplers", magFilter=9728, wrapS=33071)
    block = gltf.mesh(gltf.primitive(**shapes.box(0.5), material=gltf.material("red", color=[1, 0.1, 0.1, 1])))
    held = gltf.node("block", 2, mesh=block, translation=[0, 1.25, 0], rotation=turn("y", 30), extras={"grip": "firm"})
    rise = [[[0, 0, 0], [0, 0, 0], [0, 2, 0]], [[0, -2, 0], [0.5, 0, 0], [0, 0, 0]]]
    gltf.clip(
        "hop",
        Track(0, "translation", [0, 1], rise, "CUBICSPLINE"),
        Track(held, "scale", [0.25, 0.5, 1.5], [[1, 1, 1], [2, 2, 2], [1, 0.5, 1]], "STEP"),
    )
    return gltf


def skeleton():
    """Joints and a clip, with nothing to draw."""
    gltf = rigs.limb(3)
    gltf.json["nodes"][gltf.find("limb")] = {"name": "limb"}
    return gltf


def laden_limb():
    """Something for each kind of pruning, and a mirrored part to merge."""
    gltf = rigs.limb(3, rings=7, sides=5)
    gltf.node("socket", 2)
    placed = {"translation": [0.5, 0.25, 0], "rotation": turn([1, 2, 3], 40), "scale": [-1, 2, 0.5]}
    gltf.node("shield", 1, mesh=gltf.mesh(gltf.primitive(**shapes.box())), **placed)
    targets = [{"POSITION": np.eye(3) * size} for size in (0, 1)]
    flag = gltf.node("flag", 2, mesh=gltf.mesh(gltf.primitive(np.eye(3), targets=targets)))
    held = Track(1, "translation", [0, 1], [[0, 1, 0], [1e-7, 1, 0]])
    gltf.clip("wave", held, Track(flag, "weights", [0, 1], [[0, 0], [1, 1]]))
    return gltf


SOURCES = {
    "crate": rigs.crate,
    "limb": lambda: rigs.limb(rings=5, sides=4),
    "faceted_limb": lambda: rigs.limb(3, rings=7, sides=5, normal_map=True, morph=True, NORMAL=None),
    "puppet": puppet,
    "long_chain": lambda: rigs.chain(70, keys=5),
    "skeleton": skeleton,
    "needy_limb": needy_limb,
    "dancer": dancer,
    "human": Human("unreal", spine=2, axes="random", arms_down=45, legs=0.8, loose=("foot.L",), clip=None).gltf,
    "moves": Human(armature=CENTIMETRES, rest_at=0.2, mesh=False).gltf,
    "walker": walker,
    "laden_limb": laden_limb,
}

# Artifact name: (source name, options).
ARTIFACTS = {
    "rigid": ("crate", {}),
    "skinned": ("limb", {}),
    "wide": ("long_chain", {"profile": "wide"}),
    "every_section": ("puppet", {"collision": True}),
    "made_normals_and_tangents": ("faceted_limb", {}),
    "unit_scale": ("puppet", {"unit_scale": 0.0254}),
    "external_images": ("crate", {"external_images": True}),
    "no_mesh": ("skeleton", {}),
    "dropped_clips": ("puppet", {"drop_clips": ("bend",)}),
    "retargeted": ("human", {"add_clips": ("moves",)}),
    "root_motion": (
        "walker",
        {"cut_clips": ({"name": "go", "take": 0, "start": 0.2},), "in_place_turn": ("go",), "tolerance": "1mm"},
    ),
    "trimmed": ("laden_limb", {"prune": True, "merge_draws": True, "prune_nodes": True}),
    "repaired": ("needy_limb", {"fit": True}),
    "simplified": ("dancer", {"simplify": "0.2%", "lods": ("1%", "3%")}),
    "tolerance_every_codec": ("dancer", {"tolerance": "0.05%", "collision": True}),
    "tolerance_fine": ("dancer", {"tolerance": "5um"}),
    "tolerance_wide": ("long_chain", {"tolerance": "1mm", "profile": "wide"}),
    "tolerance_no_mesh": ("skeleton", {"tolerance": "0.1%"}),
}


def source_path(name):
    return FOLDER / "sources" / f"{name}.glb"


def artifact_path(name):
    return (CURRENT if name in stored_ids(CURRENT) else FOLDER / "artifacts") / f"{name}.rig"


def stored_ids(folder):
    return json.loads((folder / "content_ids.json").read_text(encoding="utf-8"))


def content_ids():
    return stored_ids(FOLDER) | stored_ids(CURRENT)


def recompile(name):
    """Compile an artifact's stored source again."""
    source, options = ARTIFACTS[name]
    options = dict(options)
    donors = [source_path(donor) for donor in options.pop("add_clips", ())]
    result = rigc.compile_model(source_path(source), rigc.CompileOptions(**options), add_clips=donors)
    assert result.ok, result.findings
    return result


def with_optional_sections():
    """The artifact `later/optional_sections.rig`, as the writer makes it now."""
    model = rigc.read_artifact(FOLDER / "released" / "skinned.rig").model
    return write_artifact(replace(model, optional_sections=OPTIONAL_SECTIONS))


def kept_of(stored, written):
    """What `written` has under the keys of `stored`, since a release may add fields."""
    if isinstance(stored, dict):
        return {key: kept_of(value, written[key]) for key, value in stored.items()}
    if isinstance(stored, list):
        return [kept_of(*pair) for pair in zip(stored, written, strict=True)]
    return written
