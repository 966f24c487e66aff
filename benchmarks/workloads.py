"""The inputs of the build benchmarks."""

import os
import re
import struct
import sys
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from tests.support import rigs, shapes
from tests.support.gltf_builder import Gltf, Track, turn

from .processes import ROOT

CORPUS = Path(os.environ.get("RIGC_SHARED", ROOT.parent / "shared")) / "corpus"
LIMB_JOINTS = 20
LIMB_LENGTH = 0.8  # Metres.
LIMB_RADIUS = 0.05
KEYS_A_SECOND = 30


def benchmark_models():
    """The twelve real models that speed and size are measured on."""
    listing = CORPUS / "BENCHMARK.txt"
    if not listing.exists():
        sys.exit(f"{listing} is absent; set RIGC_SHARED to the folder that holds corpus/")
    return [CORPUS / name for name in listing.read_text().split()]


def marked_copy(glb, mark):
    """The same GLB with other bytes and another artifact: `mark` is added to the document's extras."""
    (length,) = struct.unpack_from("<I", glb, 12)
    text = re.sub(rb"\}\s*\Z", b',"extras":{"copy":"%d"}}' % mark, glb[20 : 20 + length])
    text += b" " * (-len(text) % 4)
    return glb[:8] + struct.pack("<II", len(glb) - length + len(text), len(text)) + b"JSON" + text + glb[20 + length :]


def write_copies(folder, models, count):
    """Write `count` different files, taking the models (GLB bytes) in turn, a hundred to a subfolder."""
    paths = [folder / f"{number // 100:03}" / f"{number:05}.glb" for number in range(count)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(marked_copy(models[number % len(models)], number))
    return paths


def large_model(vertices=1_000_000, clips=100, joints=64, keys=60):
    """GLB bytes of one bumpy skinned tube with four influences a vertex. Every joint turns and moves in every clip."""
    random = np.random.default_rng(0)
    gltf = Gltf()
    chain = rigs.add_joint_chain(gltf, joints, 2 / joints)
    mesh = shapes.tube(2.0, 0.25, rings=vertices // 500, sides=499)
    positions = mesh["positions"]
    mesh["positions"] = positions + mesh["NORMAL"] * random.normal(0, 1e-4, (len(positions), 1))
    place = positions[:, 1:2] * joints / 2
    nearest = np.clip(np.floor(place) - 1, 0, joints - 4) + np.arange(4)
    weights = np.exp(-0.5 * (nearest - place) ** 2) * random.uniform(0.9, 1.1, nearest.shape)
    mesh |= {"JOINTS_0": nearest.astype(np.uint8), "WEIGHTS_0": weights / weights.sum(axis=1, keepdims=True)}
    gltf.node("body", mesh=gltf.mesh(gltf.primitive(**mesh)), skin=gltf.skin(chain))
    times = np.arange(keys) / 30
    for number in range(clips):
        tracks = []
        for joint in chain:
            sway = 0.02 * np.sin(times[:, None] * random.uniform(1, 6, 3) + random.uniform(0, 6, 3))
            rotation = np.column_stack([sway, np.sqrt(1 - (sway**2).sum(axis=1))])
            tracks.append(Track(joint, "rotation", times, rotation))
            tracks.append(Track(joint, "translation", times, sway / 20 + (0, 2 / joints, 0)))
        gltf.clip(f"clip{number}", *tracks)
    return gltf.glb()


def creature(
    vertices=20_000, joints=60, influences=4, morphs=0, clips=3, keys=60, roundness=1.0, deep=False, tangled=False
):
    """GLB bytes of a tree of bent limbs, with a tube around each, and smooth weights on the nearest joints.

    Every joint turns in every clip, which has `keys` keys. Each morph target raises one patch. The skeleton and its
    motion do not depend on the mesh, and another `roundness` gives the same surface with other rings and sides.
    `deep` puts the limbs end to end, in one chain. `tangled` gives each vertex random joints from the whole rig.
    """
    gltf = Gltf()
    limbs = _add_limbs(gltf, joints, deep)
    worlds = gltf.world_matrices()
    mesh = _tubes([worlds[limb] for limb in limbs], vertices, roundness)
    if tangled:
        mesh |= _influence_sets(*_random_weights(len(mesh["positions"]), joints, influences))
    else:
        mesh |= _influence_sets(*_smooth_weights(mesh["positions"], worlds[:, :3, 3], influences))
    primitive = gltf.primitive(**mesh, targets=_patches(mesh, morphs))
    body = gltf.node("body", mesh=gltf.mesh(primitive), skin=gltf.skin(range(joints)))
    for number in range(clips):
        _add_clip(gltf, number, joints, keys, body, morphs)
    return gltf.glb()


def _add_limbs(gltf, joints, deep):
    """Each limb is a chain of nodes, and three more branch from it."""
    random = np.random.default_rng(1)
    limbs = np.array_split(np.arange(joints), -(-joints // LIMB_JOINTS))
    for number, limb in enumerate(limbs):
        parent = int(random.choice(limbs[(number - 1) // 3][len(limb) // 3 :])) if number else None
        if deep and number:
            parent = int(limb[0]) - 1
        for joint in limb.tolist():
            bend = random.uniform(50, 110) if joint == limb[0] else random.uniform(0, 6)
            rotation = turn(random.normal(size=3) * (1, 0.2, 1), bend)
            parent = gltf.node(f"joint{joint}", parent, translation=[0, LIMB_LENGTH / len(limb), 0], rotation=rotation)
    return limbs


def _tubes(limbs, vertices, roundness):
    """One mesh of about `vertices` vertices. Each of `limbs` is its joints' world matrices."""
    columns = max(4, round(roundness * (vertices / len(limbs) / 2.5) ** 0.5))
    tube = shapes.tube(1.0, LIMB_RADIUS, rings=max(2, round(vertices / len(limbs) / columns)), sides=columns - 1)
    along = tube["positions"][:, 1]
    swelling = 1 + 0.2 * np.sin(9 * along)[:, None]
    ring = tube["positions"] * (1, 0, 1) * swelling
    positions, normals = [], []
    for worlds in limbs:
        place = along * (len(worlds) - 1)
        before = np.minimum(place.astype(int), len(worlds) - 2)
        share = (place - before)[:, None, None]
        frames = worlds[before, :3] * (1 - share) + worlds[before + 1, :3] * share
        positions.append(np.einsum("vij,vj->vi", frames[:, :, :3], ring) + frames[:, :, 3])
        normals.append(np.einsum("vij,vj->vi", frames[:, :, :3], tube["NORMAL"]))
    normals = np.concatenate(normals)
    return {
        "positions": np.concatenate(positions),
        "indices": np.concatenate([tube["indices"] + number * len(along) for number in range(len(limbs))]),
        "NORMAL": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        "TEXCOORD_0": np.tile(tube["TEXCOORD_0"], (len(limbs), 1)),
    }


def _smooth_weights(positions, origins, influences):
    """A weight falls to nothing where its joint stops being among the nearest."""
    distances, nearest = KDTree(origins).query(positions, influences + 1)
    weights = (1.001 - distances[:, :-1] / distances[:, -1:]) ** 2
    return nearest[:, :-1], weights


def _random_weights(vertices, joints, influences):
    random = np.random.default_rng(4)
    steps = random.integers(1, max(2, joints // influences), (vertices, influences))  # So that no joint repeats.
    return (random.integers(0, joints, (vertices, 1)) + steps.cumsum(axis=1)) % joints, random.random(steps.shape)


def _influence_sets(joints, weights):
    """JOINTS_n and WEIGHTS_n."""
    padding = ((0, 0), (0, -joints.shape[1] % 4))
    joints = np.pad(joints, padding)
    weights = np.pad(weights / weights.sum(axis=1, keepdims=True), padding)
    attributes = {}
    for number in range(joints.shape[1] // 4):
        four = slice(4 * number, 4 * number + 4)
        attributes |= {f"JOINTS_{number}": joints[:, four], f"WEIGHTS_{number}": weights[:, four]}
    return attributes


def _patches(mesh, morphs):
    positions = mesh["positions"]
    for place in np.random.default_rng(2).random(morphs):
        distances = np.linalg.norm(positions - positions[int(place * len(positions))], axis=1, keepdims=True)
        heights = 0.02 * np.maximum(1 - distances / (4 * LIMB_RADIUS), 0) ** 2
        yield {"POSITION": (heights * mesh["NORMAL"] + 0.0).astype(np.float32)}


def _add_clip(gltf, number, joints, keys, body, morphs):
    """Slow and quick waves with a little noise, as captured motion has. The root also travels."""
    random = np.random.default_rng([3, number])
    times = np.arange(keys) / KEYS_A_SECOND

    def waves(columns):
        """(keys, columns), from about -1 to 1."""
        slow, quick = (
            np.sin(times[:, None] * random.uniform(low, high, columns) + random.uniform(0, 6, columns))
            for low, high in ((0.5, 3), (4, 9))
        )
        return 0.8 * slow + 0.2 * quick + random.normal(0, 0.002, (keys, columns))

    tracks = [Track(0, "translation", times, waves(3) * (0.5, 0.05, 0.5))]
    for joint in range(joints):
        rotations = gltf.json["nodes"][joint]["rotation"] + 0.05 * waves(4)
        tracks.append(Track(joint, "rotation", times, rotations / np.linalg.norm(rotations, axis=1, keepdims=True)))
    if morphs:
        tracks.append(Track(body, "weights", times, np.maximum(2 * waves(morphs) - 1, 0)))
    gltf.clip(f"clip{number}", *tracks)
