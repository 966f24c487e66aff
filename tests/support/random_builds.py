"""A seeded project: a random rig, and a random choice among all the options."""

from typing import NamedTuple

import numpy as np

from rigc.compiler.presets import PRESETS

from . import awkward_rigs, fitting, golden, rigs, shapes
from .gltf_builder import Gltf, turn
from .humanoids import Human
from .random_rigs import random_rig, random_track
from .texturing import painting
from .walkers import walker

KINDS = ["LINEAR", "LINEAR", "STEP", "CUBICSPLINE"]
ODD_RIGS = [
    golden.puppet,
    golden.laden_limb,
    golden.skeleton,
    rigs.crate,
    awkward_rigs.one_mesh_skinned_and_rigid,
    awkward_rigs.odd_surfaces,
    awkward_rigs.short_clips,
    fitting.needy_limb,
]
SWITCHES = ["fit", "collision", "external_images", "prune", "merge_draws", "prune_nodes", "only_clips"]
CHANCES = {"fit": 0.7, "profile": 0.8, "tolerance": 0.5, "glb": 0.5, "only_clips": 0.05, "max_repair_error": 0.1}
USUAL_CHANCE = 0.25


class Project(NamedTuple):
    files: dict[str, Gltf]
    options: dict  # As in rigc.toml, for models/model.glb.


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _material(gltf, rng):
    pixels = painting(pick(rng, [1, 12, 32]), pick(rng, [8, 21, 32]), rng.integers(3), pick(rng, [3, 4]))
    normals = {"index": gltf.texture(shapes.ripples())} if rng.random() < 0.3 else None
    mode = pick(rng, ["OPAQUE", "OPAQUE", "MASK", "BLEND"])
    return gltf.material(texture=gltf.texture(pixels), normalTexture=normals, alphaMode=mode)


def _placement(rng):
    scale = pick(rng, [[1, 1, 1], [0.5, 0.5, 0.5], [-1, 1, 1], [1, 2, 0.5]])
    return {"translation": rng.normal(size=3).tolist(), "rotation": turn(rng.normal(size=3), 50), "scale": scale}


def _dressed_limb(rng):
    """A limb with a second skinned part, sockets, rigid props and a clip of random tracks."""
    joints, morph = int(rng.integers(2, 6)), rng.random() < 0.5
    shape = {"rings": int(rng.integers(3, 12)), "sides": int(rng.integers(3, 8)), "morph": morph}
    shape |= pick(rng, [{}, {}, {"NORMAL": None}])
    gltf = fitting.soft_limb(joints, int(rng.integers(1, joints + 1)), interpolation=pick(rng, KINDS), **shape)
    materials = [
        _material(gltf, rng),
        gltf.material("red", color=[1, 0, 0, 1]),
        gltf.material("red too", color=[1, 0, 0, 1]),
    ]
    gltf.json["meshes"][0]["primitives"][0]["material"] = pick(rng, materials)
    sleeve = shapes.tube(joints, 0.4, 6, 5)
    sleeve |= rigs.chain_influences(sleeve["positions"][:, 1], joints)
    gltf.node("sleeve", mesh=gltf.mesh(gltf.primitive(**sleeve, material=pick(rng, materials))), skin=0)
    block = gltf.mesh(gltf.primitive(**shapes.box(0.5), material=pick(rng, materials)))
    movable = list(range(joints))
    for number in range(rng.integers(4)):
        drawn = pick(rng, [block, block, None])
        movable.append(gltf.node(f"prop{number}", pick(rng, [None, *movable]), mesh=drawn, **_placement(rng)))
    channels = [(node, path) for node in movable for path in ("translation", "rotation", "scale")]
    chosen = rng.choice(len(channels), rng.integers(1, 5), replace=False)
    gltf.clip("jerk", *(random_track(rng, *channels[index], False) for index in chosen))
    return gltf


def _human(rng, **fields):
    scheme, axes = pick(rng, ["mixamo", "unreal"]), pick(rng, ["bone", "world", "random"])
    return Human(scheme, spine=int(rng.integers(1, 4)), axes=axes, arms_down=pick(rng, [0, 45]), **fields).gltf()


def _model_and_donor(rng):
    """The donor has clips that the model can play."""
    kind = rng.random()
    if kind < 0.08:
        return _human(rng, legs=rng.uniform(0.7, 1.2)), _human(rng, mesh=False)
    if kind < 0.55:
        return _dressed_limb(rng), rigs.limb(int(rng.integers(2, 6)))
    if kind < 0.7:
        return random_rig(rng.integers(1 << 30), wild=rng.random() < 0.3, density=0.3), rigs.limb(4)
    if kind < 0.8:
        return walker(pick(rng, KINDS), prop=rng.random() < 0.5, **pick(rng, [{}, _placement(rng)])), walker()
    return pick(rng, ODD_RIGS)(), rigs.limb(3)


def option_values(gltf):
    """Some values for every key of [options]."""
    clips = [clip.get("name", "") for clip in gltf.json.get("animations", [])] or ["absent"]
    nodes = [node["name"] for node in gltf.json["nodes"] if "name" in node] or ["absent"]
    globs = [clips[:1], clips[-1:], ["*"], ["cut*", "new"]]
    cuts = [{"name": "cut1", "take": 0, "start": 0.2, "end": 0.7}, {"name": "cut2", "take": clips[-1], "start": 0.5}]
    return dict.fromkeys(SWITCHES, (True,)) | {
        "preset": list(PRESETS),
        "profile": ["wide"],
        "tolerance": ["0.05%", "0.5mm", "1%", "20um"],
        "unit_scale": [0.01, 0.0254, 30],
        "scene": [0],
        "max_repair_error": ["1mm", "50%"],
        "max_texture": [1, 6, 16],
        "textures": ["webp", "webp", "ktx2"],
        "texture_quality": [40, 90, "lossless"],
        "joint_map": [{nodes[0]: nodes[0]}],
        "cut_clips": [cuts, cuts[:1]],
        "rename_clips": [{clips[0]: "new"}, {clips[0]: clips[-1], clips[-1]: clips[0]}],
        "keep_clips": globs,
        "drop_clips": globs,
        "in_place": globs,
        "in_place_turn": globs,
        "keep_nodes": [nodes[-1:], nodes[1:3], ["prop*"]],
        "simplify": ["0.1%", "2%", "5cm"],
        "max_triangles": [1, 40, 100],
        "lods": [["0.5%", "3%"], ["10%"]],
        "glb": ["plain", "meshopt"],
        "clips": ["models/moves.glb"],
        "add_clips": ["donor.glb"],
    }


def random_project(seed):
    rng = np.random.default_rng(seed)
    model, donor = _model_and_donor(rng)
    options = {
        name: pick(rng, values)
        for name, values in sorted(option_values(model).items())
        if rng.random() < CHANCES.get(name, USUAL_CHANCE)
    }
    if options.get("texture_quality") == "lossless":  # Which KTX2 refuses, as wrong usage.
        options["textures"] = "webp"
    files = {"models/model.glb": model, "donor.glb": donor}
    return Project(files | ({"models/moves.glb": donor} if "clips" in options else {}), options)
