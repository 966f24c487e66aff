"""Models for --tolerance, and measurements that share no code with its meter."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

import rigc
from rigc.formats.limits import WIDE

from . import rigs, shapes
from .compiling import model_of
from .gltf_builder import Gltf, Track, turn


def _legs():
    """Two bumpy tubes that mirror each other in X, but for one diagonal and one weight."""
    leg = shapes.tube(2, 0.2, rings=13, sides=9)
    points, normals, uv = leg["positions"], leg["NORMAL"], leg["TEXCOORD_0"]
    points = points + normals * 0.05 * np.cos(5 * points[:, 1:2]) + (0.4, 0, 0)
    left = {"positions": points, "NORMAL": normals, "TEXCOORD_0": uv} | rigs.chain_influences(points[:, 1] - 0.5, 2)
    left["JOINTS_0"] = (left["JOINTS_0"] + 1) * (left["WEIGHTS_0"] > 0)
    right = left | {"positions": points * (-1, 1, 1), "NORMAL": normals * (-1, 1, 1), "TEXCOORD_0": 1 - uv}
    right["JOINTS_0"] = (left["JOINTS_0"] + 2) * (left["WEIGHTS_0"] > 0)
    mesh = {name: np.concatenate([left[name], right[name]]) for name in left}
    mesh["JOINTS_0"] = mesh["JOINTS_0"].astype(np.uint16)
    mesh["JOINTS_0"][-45], mesh["WEIGHTS_0"][-45] = (4, 0, 3, 1), (0.4, 0.3, 0.2, 0.1)
    triangles = np.reshape(leg["indices"], (-1, 3))
    mesh["indices"] = np.concatenate([triangles, np.delete(triangles, 100, axis=0)[:, ::-1] + len(points)]).ravel()
    normals, uv = mesh["NORMAL"], mesh["TEXCOORD_0"]
    mesh["TANGENT"] = np.column_stack([np.cross((0, 1, 0), normals), np.sign(mesh["positions"][:, 0])])
    mesh["TEXCOORD_1"], mesh["COLOR_0"] = uv * 3 - 1, np.column_stack([uv, uv[:, 0] * uv[:, 1], np.ones(len(uv))])
    low = mesh["positions"][:, 1:2] < 1
    mesh["targets"] = [
        {"POSITION": normals * low / 7, "NORMAL": normals * 0 + (0, 0.1, 0), "TANGENT": normals / 9},
        {"POSITION": mesh["positions"] * (0.1, 0, 0), "NORMAL": normals * 0, "TANGENT": normals * 0},
    ]
    return mesh


def dancer():
    """Something for every branch of the compact codecs: a mirrored skin, a rigid prop, and every kind of track."""
    gltf = Gltf()
    joints = [gltf.node("hips")]
    for name, x in (("left", 0.4), ("right", -0.4)):
        joints.append(gltf.node(f"{name} shin", joints[0], translation=[x, 0, 0], rotation=turn("y", 70 * x)))
        joints.append(gltf.node(f"{name} thigh", joints[-1], translation=[0, 1, 0]))
    legs = gltf.node("legs", mesh=gltf.mesh(gltf.primitive(**_legs()), weights=[0.25, 0]), skin=gltf.skin(joints))
    box = gltf.mesh(gltf.primitive(**shapes.box(0.3)), gltf.primitive(**shapes.sheet(3, 3)))
    prop = gltf.node("prop", joints[2], mesh=box, translation=[0, 1.2, 0], scale=[0.5, 1, 0.75])
    gltf.node("hidden", prop, scale=[0, 0, 0])
    times = np.arange(46) / 30
    swing = np.array([turn("x", 40 * np.sin(4 * time) + 9 * np.sin(13 * time)) for time in times])
    gltf.clip(
        "dance",
        Track(joints[0], "translation", times, np.outer(np.minimum(times, 0.7), (0.3, 0, 1))),
        Track(joints[1], "rotation", times, swing),
        Track(joints[2], "rotation", times, swing[::-1] * np.where(np.arange(46) % 7, 1, -1)[:, None]),
        Track(joints[3], "scale", times, 1 + np.outer(np.sin(6 * times), (0.1, 0.2, 0.1))),
        Track(joints[4], "translation", times, (0, 1, 0) + 1e-7 * np.sin(times)[:, None]),
        Track(prop, "rotation", np.arange(9) / 6, [turn("y", 90 * key) for key in range(9)]),
        Track(legs, "weights", times, np.column_stack([np.sin(3 * times) ** 2, times / 2])),
    )
    keys = np.array([turn("z", degrees) for degrees in (0, 50, -20, 35, 0)])
    spline = np.stack([np.roll(keys, 1, axis=0) - keys, keys, keys - np.roll(keys, 2, axis=0)], axis=1)
    gltf.clip(
        "kick",
        Track(joints[1], "rotation", [0.2, 0.5, 0.6, 1.1, 1.5], spline, "CUBICSPLINE"),
        Track(joints[0], "translation", [0, 1], [[[0, 0, 0], [0, 0, 0], [0, 2, 0]], [[0, -2, 1]] * 3], "CUBICSPLINE"),
        Track(joints[4], "rotation", times[::9], swing[::9], "STEP"),
        Track(prop, "scale", [0.3, 0.8, 1.2], [[1, 1, 1], [0, 0, 0], [1, -2, 1]], "STEP"),
        Track(legs, "weights", [0, 1.5], [[[0, 0], [0, 1], [1, 0]], [[2, 0], [1, 0], [0, 0]]], "CUBICSPLINE"),
    )
    return gltf


def players(source, tolerance, **options):
    """Of the exact and of the lossy model, free of the portable rules."""
    models = model_of(source, **options), model_of(source, tolerance=tolerance, **options)
    return [rigc.ModelSkeletonPlayer(replace(model, profile=WIDE)) for model in models]


def pose_distance(exact, lossy):
    """Between two poses: for node origins, and for each vertex from the nearest of the other side."""
    distance = np.linalg.norm((exact.node_worlds - lossy.node_worlds)[:, :3, 3], axis=1).max()
    clouds = exact.positions(), lossy.positions()
    if len(clouds[0]):
        distance = max(distance, *(KDTree(a).query(b)[0].max() for a, b in (clouds, clouds[::-1])))
    return distance


def worst_distance(exact, lossy, count=60):
    """Between two players: at rest, and at `count` times in each clip that no key or middle is likely to be."""
    worst = pose_distance(exact.sample(), lossy.sample())
    for clip in range(len(exact.clip_names)):
        times = (np.arange(count) + 0.382) / count * exact.duration(clip)
        first, second = exact.sample_many(clip, times), lossy.sample_many(clip, times)
        worst = max(worst, *(pose_distance(first[at], second[at]) for at in range(count)))
    return worst


def wandering(seed):
    """A model whose tracks, of every path and interpolation and of 1 to 90 keys, drift smoothly and sometimes rest."""
    rng, gltf, tracks = np.random.default_rng(seed), Gltf(), []
    face = gltf.mesh(gltf.primitive(np.eye(3), targets=[{"POSITION": np.eye(3) * size} for size in (1, 2)]))
    for count in (1, 2, 3, 4, 5, 17, 18, 90):
        for kind in ("LINEAR", "STEP", "CUBICSPLINE")[: 3 if count > 1 else 2]:
            node = gltf.node(mesh=face, rotation=turn(rng.normal(size=3), 200))
            for path, width in (("translation", 3), ("rotation", 4), ("scale", 3), ("weights", 2)):
                times = np.cumsum(rng.uniform(0.02, 0.1, count))
                moves = np.cumsum(rng.normal(size=(count, width)), axis=0) * (rng.random((count, 1)) < 0.8) / 300
                values = 2 + np.cumsum(moves, axis=0)
                if path == "rotation":
                    values *= rng.choice([-1, 1], (count, 1)) / np.linalg.norm(values, axis=1, keepdims=True)
                if kind == "CUBICSPLINE":
                    values = np.stack([rng.normal(size=values.shape), values, rng.normal(size=values.shape)], axis=1)
                tracks.append(Track(node, path, times, values, kind))
    gltf.clip("wander", *tracks)
    return model_of(gltf)


def rows_of(curves, curve):
    """float64 (rows, width) of one curve of a table."""
    width = curves.widths[curve]
    starts = curves.first_values[curve] + curves.strides[curve] * np.arange(curves.number_counts[curve] // width)
    return curves.values[starts[:, None] + np.arange(width)].astype(float)
