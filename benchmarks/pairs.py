"""How far a lossy body that plays a lossy library strays under three.js, from GLTFLoader's pose of the two sources.

Run from the repository's root, after `npm ci` in web/: python -m benchmarks.pairs [--tolerance 0.5mm] [--glb]
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from tests.support.gltf_builder import pack_glb

from .processes import ROOT
from .workloads import CORPUS

# The character whose clips are the library, then any other that plays them.
CASTS = (
    ("khronos_CesiumMan",),
    ("khronos_Fox",),
    ("RobotExpressive",),
    ("gdquest_mannequiny",),
    ("quaternius_Wolf",),
    ("kaykit_Knight", "kaykit_skeleton_warrior_meshopt_webp"),
)


def part_of(name, *, library):
    """The file without its meshes, or without its clips. Materials go too, since Node decodes no image."""
    data = (CORPUS / f"{name}.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    for key in ("materials", "textures", "images", "samplers", *(("meshes", "skins") if library else ("animations",))):
        document.pop(key, None)
    for mesh in document.get("meshes", ()):
        for primitive in mesh["primitives"]:
            primitive.pop("material", None)
    for node in document["nodes"] if library else ():
        for key in ("mesh", "skin", "weights"):
            node.pop(key, None)
    for clip in document.get("animations", ()):
        clip["channels"] = [channel for channel in clip["channels"] if channel["target"]["path"] != "weights"]
    return pack_glb(document, data[28 + length :])


def poses(body, library):
    output = body.with_suffix(".f32")
    command = ["node", "benchmark/pairs.js", body, library, output]
    count = int(subprocess.run(command, cwd=ROOT / "web", check=True, stdout=subprocess.PIPE).stdout)
    return np.fromfile(output, np.float32).reshape(count, -1, 3)


def furthest(first, second):
    """Metres from a vertex to the nearest one of the other side, either way."""
    ways = (way for pair in zip(first, second, strict=True) for way in (pair, pair[::-1]))
    return max(KDTree(one).query(other)[0].max() for one, other in ways)


def rigc(*arguments):
    subprocess.run([sys.executable, "-m", "rigc", *map(str, arguments), "-j1"], check=True, capture_output=True)


def measure(cast, folder, tolerance, suffix):
    sources, together, apart = folder / "models", folder / "together", folder / "apart"
    sources.mkdir()
    library = sources / "moves.glb"
    library.write_bytes(part_of(cast[0], library=True))
    for name in cast:
        (sources / f"{name}.glb").write_bytes(part_of(name, library=False))
    flags = ["--fit", "--tolerance", tolerance, *["--glb", "meshopt"] * (suffix == ".glb")]
    rigc("compile", sources, "-o", together, *flags, "--clips", library)
    rigc("compile", sources, "-o", apart, *flags)
    rigc("verify", together, "--no-render")
    for name in cast:
        expected, cells = poses(sources / f"{name}.glb", library), []
        for output in (apart, together):
            files = [output / f"{stem}{suffix}" for stem in (name, "moves")]
            sizes = " + ".join(f"{file.stat().st_size:,}" for file in files)
            cells += f"{1000 * furthest(expected, poses(*files)):.2f} mm", sizes
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tolerance", default="0.5mm")
    parser.add_argument("--glb", action="store_true", help="Play the GLB files of --glb, with GLTFLoader.")
    parser.add_argument("names", nargs="*", help="Only the libraries of these characters.")
    arguments = parser.parse_args()
    subprocess.run(["npm", "run", "--silent", "build"], cwd=ROOT / "web", check=True)
    print("| Body | Apart | Bytes, body + library | Together | Bytes, body + library |\n|---|--:|--:|--:|--:|")
    for cast in CASTS:
        if cast[0] in arguments.names or not arguments.names:
            with tempfile.TemporaryDirectory() as folder:
                measure(cast, Path(folder), arguments.tolerance, ".glb" if arguments.glb else ".rig")


if __name__ == "__main__":
    main()
