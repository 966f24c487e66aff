"""Faulty rigs for --fit, and glTF's skinning formula written out plainly, to say where their vertices should be."""

import copy

import numpy as np

import rigc

from . import rigs, shapes
from .compiling import compiled, finding_of
from .gltf_builder import Gltf, Track, turn
from .references import cloud_distance


def fitted(gltf, code, **options):
    """The model that --fit makes of a source which is otherwise refused under `code`, and the repair's warning."""
    refused = compiled(gltf, **options)
    result = compiled(gltf, fit=True, **options)
    assert result.ok, result.findings
    repair, model = finding_of(result, code, "warning"), rigc.read_artifact(result.artifact).model
    assert repair.pointer == finding_of(refused, code).pointer
    assert "--fit" in refused.rescued_by
    assert code in [each.code for each in model.provenance.repairs]
    return model, repair


def lanes_of(gltf, primitive):
    """Every set's joints and weights, side by side."""
    attributes = primitive["attributes"]
    sets = sorted(name[7:] for name in attributes if name.startswith("JOINTS_"))
    return [np.hstack([gltf.data(attributes[f"{kind}_{n}"]) for n in sets]) for kind in ("JOINTS", "WEIGHTS")]


def formula_triangles(gltf, rotations=None, morph=0.0):
    """(triangles, 3, 3) world corners of every node's mesh, with some nodes turned and every morph at one weight."""
    posed = Gltf()
    posed.json = copy.deepcopy(gltf.json)
    for node, rotation in (rotations or {}).items():
        posed.json["nodes"][node]["rotation"] = rotation
    worlds, corners = posed.world_matrices(), []
    for index, node in enumerate(gltf.json["nodes"]):
        for primitive in gltf.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            points = gltf.data(primitive["attributes"]["POSITION"]).astype(float)
            points += morph * sum(gltf.data(target["POSITION"]) for target in primitive.get("targets", ()))
            matrices = np.broadcast_to(worlds[index], (len(points), 4, 4))
            if "skin" in node:
                skin, (joints, weights) = gltf.json["skins"][node["skin"]], lanes_of(gltf, primitive)
                palette = worlds[skin["joints"]] @ gltf.data(skin["inverseBindMatrices"])[: len(skin["joints"])]
                matrices = np.einsum("vl,vlij->vij", weights, palette[joints])
            moved = np.einsum("vij,vj->vi", matrices[:, :3, :3], points) + matrices[:, :3, 3]
            corners.append(moved[gltf.data(primitive["indices"])].reshape(-1, 3, 3))
    return np.concatenate(corners)


def scramble(gltf, seed=0):
    """Add a last clip that holds every node at a turn of its own, and every morph at 1. Returns the turns."""
    random, nodes = np.random.default_rng(seed), gltf.json["nodes"]
    rotations = {node: turn(random.normal(size=3), 20) for node in range(len(nodes))}
    tracks = [Track(node, "rotation", [0], [rotation]) for node, rotation in rotations.items()]
    for index, node in enumerate(nodes):
        if "mesh" in node and (targets := gltf.json["meshes"][node["mesh"]]["primitives"][0].get("targets")):
            tracks.append(Track(index, "weights", [0], [[1] * len(targets)]))
    gltf.clip("scramble", *tracks)
    return rotations


def played_triangles(model, clip=None, seconds=0.0):
    pose = rigc.ModelSkeletonPlayer(model).sample(clip, seconds, False)
    return pose.positions()[pose.triangles()]


def assert_same_triangles(played, expected):
    assert len(played) == len(expected)
    assert cloud_distance(played.reshape(-1, 3), expected.reshape(-1, 3)) < 2e-5
    assert cloud_distance(played.mean(axis=1), expected.mean(axis=1)) < 2e-5


def fitted_in_place(gltf, code, **options):
    """`fitted`, for a repair that must move nothing, whatever the joints do."""
    rotations = scramble(gltf)
    model, repair = fitted(gltf, code, **options)
    expected = formula_triangles(gltf, rotations, morph=1) * options.get("unit_scale", 1)
    assert_same_triangles(played_triangles(model, len(model.clips) - 1), expected)
    assert not repair.distance
    return model, repair


def strip(gltf, places, count, **fields):
    """A ribbon with two vertices at each of the places along a chain of `count` joints that are 1/32 m apart."""
    mesh = shapes.sheet(len(places), 2)
    along = np.repeat(places, 2).astype(float)
    mesh["positions"][:, 1] = along / 32
    return gltf.primitive(**(mesh | rigs.chain_influences(along, count) | fields))


def long_rig(count=80, **fields):
    """One ribbon weighted to every joint of one chain, which is nodes 0 to count - 1."""
    gltf = Gltf()
    joints = rigs.add_joint_chain(gltf, count, 1 / 32)
    gltf.node("ribbon", mesh=gltf.mesh(strip(gltf, np.arange(count), count, **fields)), skin=gltf.skin(joints))
    return gltf


def soft_limb(joints=8, lanes=8, *, rings=17, sides=4, clip=True, **fields):
    """A limb each of whose vertices follows its `lanes` nearest joints, with the weakest in the first lane."""
    along = shapes.tube(joints, 0.25, rings, sides)["positions"][:, 1]
    pulls = 1 / (1 + (along[:, None] - np.arange(joints) - 0.37) ** 2)
    places = pulls.argsort(axis=1)[:, -lanes:]
    weights = np.take_along_axis(pulls, places, axis=1)
    padding = (0, 0), (0, -lanes % 4)
    places, weights = np.pad(places, padding), np.pad(weights / weights.sum(axis=1, keepdims=True), padding).round(6)
    for number in range(places.shape[1] // 4):
        own = slice(4 * number, 4 * number + 4)
        fields |= {f"JOINTS_{number}": places[:, own], f"WEIGHTS_{number}": weights[:, own]}
    return rigs.limb(joints, rings=rings, sides=sides, clip=clip, **fields)


def needy_limb():
    """Needs its weights normalised, filled in and reduced, its `skeleton` dropped and its palette split."""
    gltf = soft_limb(70, 6, rings=71, sides=3)
    gltf.attribute("WEIGHTS_0")[5] *= 2
    gltf.attribute("WEIGHTS_0")[9] = np.nan
    gltf.json["skins"][0]["skeleton"] = 3
    return gltf
