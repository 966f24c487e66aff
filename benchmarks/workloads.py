"""The inputs of the build benchmarks."""

import os
import re
import struct
import sys
from pathlib import Path

import numpy as np

from tests.support import rigs, shapes
from tests.support.gltf_builder import Gltf, Track

from .processes import ROOT

CORPUS = Path(os.environ.get("RIGC_SHARED", ROOT.parent / "shared")) / "corpus"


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
