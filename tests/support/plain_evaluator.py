"""Poses a built `Gltf` straight from the glTF specification, one node and one key at a time, in float64.

It shares no code with the player, and does not go through the compiler.
"""

import numpy as np

from .gltf_builder import local_matrix


def _slerp(a, b, s):
    b = -b if a @ b < 0 else b
    angle = 2 * np.arctan2(np.linalg.norm(a - b), np.linalg.norm(a + b))
    return a if angle < 1e-9 else (np.sin((1 - s) * angle) * a + np.sin(s * angle) * b) / np.sin(angle)


def _track_value(gltf, sampler, path, seconds, nlerp):
    times = gltf.data(sampler["input"]).astype(float)
    kind = sampler.get("interpolation", "LINEAR")
    rows = gltf.data(sampler["output"]).astype(float).reshape(len(times), 3 if kind == "CUBICSPLINE" else 1, -1)
    values = rows[:, rows.shape[1] // 2]
    if seconds <= times[0] or seconds >= times[-1]:
        return values[0 if seconds <= times[0] else -1]
    key = max(index for index, time in enumerate(times) if time <= seconds)
    span = times[key + 1] - times[key]
    s, a, b = (seconds - times[key]) / span, values[key], values[key + 1]
    if kind == "STEP":
        return a
    if kind == "CUBICSPLINE":
        tangents = span * ((s**3 - 2 * s**2 + s) * rows[key, 2] + (s**3 - s**2) * rows[key + 1, 0])
        return (2 * s**3 - 3 * s**2 + 1) * a + (3 * s**2 - 2 * s**3) * b + tangents
    if path == "rotation":
        return (1 - s) * a + s * (-b if a @ b < 0 else b) if nlerp else _slerp(a, b, s)
    return (1 - s) * a + s * b


def posed_nodes(gltf, clip, seconds, nlerp=False):
    """Copies of the nodes' JSON with the clip applied, and each one's world matrix under "world"."""
    nodes = [dict(node) for node in gltf.json["nodes"]]
    animation = {"channels": []} if clip is None else gltf.json["animations"][clip]
    for channel in animation["channels"]:
        path, sampler = channel["target"]["path"], animation["samplers"][channel["sampler"]]
        value = _track_value(gltf, sampler, path, seconds, nlerp)
        nodes[channel["target"]["node"]][path] = value / np.linalg.norm(value) if path == "rotation" else value
    pending = [(root, np.eye(4)) for root in gltf.json["scenes"][0]["nodes"]]
    while pending:
        index, above = pending.pop()
        nodes[index]["world"] = above @ local_matrix(nodes[index])
        pending += [(child, nodes[index]["world"]) for child in nodes[index].get("children", ())]
    return nodes


def posed_vertices(gltf, clip, seconds, nlerp=False):
    """(n, 3) world positions of every vertex of every mesh node."""
    nodes, clouds = posed_nodes(gltf, clip, seconds, nlerp), []
    for node in (node for node in nodes if "mesh" in node):
        mesh = gltf.json["meshes"][node["mesh"]]
        for primitive in mesh["primitives"]:
            attributes = {name: gltf.data(accessor) for name, accessor in primitive["attributes"].items()}
            points = attributes["POSITION"].astype(float)
            for weight, target in zip(
                node.get("weights", mesh.get("weights", ())), primitive.get("targets", ()), strict=False
            ):
                points = points + weight * gltf.data(target["POSITION"]).astype(float)
            matrices = node["world"]
            if "skin" in node:
                skin = gltf.json["skins"][node["skin"]]
                inverse_binds = gltf.data(skin["inverseBindMatrices"]).astype(float)
                palette = np.array([nodes[joint]["world"] for joint in skin["joints"]]) @ inverse_binds
                matrices = (attributes["WEIGHTS_0"][..., None, None] * palette[attributes["JOINTS_0"]]).sum(axis=1)
            clouds.append((matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3])
    return np.concatenate(clouds)
