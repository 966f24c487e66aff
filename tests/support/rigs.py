"""Ready-made valid models. Each is a `Gltf`, to alter or to turn into bytes with `.glb()`."""

import numpy as np

from . import shapes
from .gltf_builder import Gltf, Track, turn


def triangle(**fields):
    """One rigid triangle in the XY plane, facing +Z. Keywords go to its primitive."""
    gltf = Gltf()
    primitive = gltf.primitive(**({"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]} | fields))
    gltf.node("triangle", mesh=gltf.mesh(primitive, name="triangle"))
    return gltf


def add_joint_chain(gltf, count, step, parent=None, prefix="joint"):
    """Nodes joint0, joint1, ..., each `step` above its parent. The first is at the origin."""
    joints = []
    for number in range(count):
        parent = gltf.node(f"{prefix}{number}", parent, translation=[0, step, 0] if number else None)
        joints.append(parent)
    return joints


def chain_influences(places, count, weight_type=np.float32, joint_type=np.uint16):
    """JOINTS_0 and WEIGHTS_0 for vertices at fractional places along a chain: 1.25 is 3/4 joint 1, 1/4 joint 2."""
    places = np.clip(places, 0, count - 1).round(6)
    lower = np.floor(places)
    weights = np.zeros((len(places), 4))
    weights[:, 1] = places - lower
    whole = 1 if weight_type == np.float32 else np.iinfo(weight_type).max
    if whole > 1:
        weights = np.rint(weights * whole)
    weights[:, 0] = whole - weights[:, 1]
    joints = (lower[:, None] + (0, 1, 0, 0)) * (weights > 0)
    return {"JOINTS_0": joints.astype(joint_type), "WEIGHTS_0": weights.astype(weight_type)}


def add_material(gltf, normal_map=False):
    normals = {"index": gltf.texture(shapes.ripples())} if normal_map else None
    return gltf.material("checker", texture=gltf.texture(shapes.checker()), normalTexture=normals)


def limb(
    joints=2,
    *,
    rings=9,
    sides=8,
    clip=True,
    interpolation="LINEAR",
    textured=False,
    normal_map=False,
    morph=False,
    weight_type=np.float32,
    joint_type=np.uint16,
    **fields,
):
    """A tube of radius 0.25 up the Y axis, one metre for each joint, with weights that blend between mid-bones.

    Nodes 0 to joints - 1 are the chain "joint0", ..., and the last node, "limb", draws the mesh. In the clip "bend"
    every joint but the first turns about Z from 0 at 0 s to 90 / (joints - 1) degrees at 1 s. The morph "bulge"
    doubles the radius, and "bend" takes it from 0 to 1. Other keywords replace the primitive's; None removes one.
    """
    gltf = Gltf()
    chain_nodes = add_joint_chain(gltf, joints, 1.0)
    mesh = shapes.tube(joints, 0.25, rings, sides)
    mesh |= chain_influences(mesh["positions"][:, 1] - 0.5, joints, weight_type, joint_type)
    if textured or normal_map:
        mesh["material"] = add_material(gltf, normal_map)
    if morph:
        mesh["targets"] = [{"POSITION": mesh["NORMAL"] * 0.25}]
    extras = {"targetNames": ["bulge"]} if morph else None
    drawn = gltf.mesh(gltf.primitive(**(mesh | fields)), name="limb", extras=extras)
    node = gltf.node("limb", mesh=drawn, skin=gltf.skin(chain_nodes, name="arm"))
    if clip:
        bent = chain_nodes[1:] or chain_nodes
        keys = np.array([turn("z", 0), turn("z", 90 / len(bent))])
        if interpolation == "CUBICSPLINE":
            keys = np.stack([0 * keys, keys, 0 * keys], axis=1)
        tracks = [Track(joint, "rotation", [0, 1], keys, interpolation) for joint in bent]
        gltf.clip("bend", *tracks, *([Track(node, "weights", [0, 1], [0, 1])] if morph else []))
    return gltf


def chain(joints, *, skins=1, weighted=None, clip=True, keys=9):
    """`skins` tubes, 2 m tall and 0.5 m apart along X, each with a mesh, a skin and a chain of `joints` of its own.

    Each of the first `weighted` joints of a chain (by default all) carries weight. Node 0, "root", is the parent of
    every chain. The clip "sway" lasts 2 s and has `keys` keys for each joint.
    """
    gltf = Gltf()
    root = gltf.node("root")
    weighted = weighted or joints
    times = np.linspace(0, 2, keys)
    chains = []
    for number in range(skins):
        chains.append(add_joint_chain(gltf, joints, 2 / joints, root, f"chain{number}_joint"))
        gltf.json["nodes"][chains[-1][0]]["translation"] = [number / 2, 0, 0]
    inverse_binds = np.linalg.inv(gltf.world_matrices()).round(12) + 0.0
    for number, nodes in enumerate(chains):
        mesh = shapes.tube(2 * weighted / joints, 0.1, 2 * weighted + 1, 4)
        mesh |= chain_influences(mesh["positions"][:, 1] * joints / 2 - 0.5, weighted)
        mesh["positions"][:, 0] += number / 2
        name = f"chain{number}"
        skin = gltf.skin(nodes, inverse_binds[nodes], name=name)
        gltf.node(name, mesh=gltf.mesh(gltf.primitive(**mesh), name=name), skin=skin)
    if clip:
        sway = [turn("z", 60 / joints * np.sin(np.pi * time)) for time in times]
        gltf.clip("sway", *(Track(node, "rotation", times, sway) for nodes in chains for node in nodes))
    return gltf


def crate(*, clip=True, morph=True, normal_map=False, **fields):
    """A rigid textured unit cube: node 0, "base", and its child "crate", raised by 0.5 so that it stands on y = 0.

    The morphs "tall" and "lean" move the top by 1 up and by 0.5 along X. Over 2 s the clip "spin" turns the base
    180 degrees about Y and plays each morph in turn. Other keywords replace the primitive's.
    """
    gltf = Gltf()
    mesh = shapes.box() | {"material": add_material(gltf, normal_map)}
    top = mesh["positions"][:, 1] > 0
    if morph:
        mesh["targets"] = [{"POSITION": np.outer(top, offset)} for offset in ([0, 1.0, 0], [0.5, 0, 0])]
    extras = {"targetNames": ["tall", "lean"]} if morph else None
    drawn = gltf.mesh(gltf.primitive(**(mesh | fields)), name="crate", extras=extras)
    base = gltf.node("base")
    node = gltf.node("crate", base, mesh=drawn, translation=[0, 0.5, 0])
    if clip:
        spin = Track(base, "rotation", [0, 1, 2], [turn("y", degrees) for degrees in (0, 90, 180)])
        gltf.clip("spin", spin, *([Track(node, "weights", [0, 1, 2], [[0, 0], [1, 0], [0, 1]])] if morph else []))
    return gltf
