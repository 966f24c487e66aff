"""Holds both kinds of GLB to the Khronos validator, `meshopt` to Babylon.js and `plain` to Blender, on the corpus.

.ci/check-glb installs the two importers and runs this.
"""

import argparse
import json
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import rigc
from tests.support.gltf_builder import pack_glb
from tests.support.outside import SHARED, TOOLS, corpus_files
from tests.support.references import cloud_distance, khronos_errors

HERE = Path(__file__).parent
TOLERANCE = 0.0005  # Of a model's size.
OPTIONS = {"fit": True, "profile": "wide"}
CLIPS, TIMES = 3, 4  # For each model, and in each clip.


def with_numbered_clips(glb):
    """Blender finds a clip by its name, which need not be there or be unique."""
    (length,) = struct.unpack_from("<I", glb, 12)
    document = json.loads(glb[20 : 20 + length])
    for number, animation in enumerate(document.get("animations", ())):
        animation["name"] = f"clip{number}"
    return pack_glb(document, glb[28 + length :])


class Case:
    def __init__(self, path, folder):
        self.path, self.name, self.files = path, path.name, {}
        self._player = rigc.ModelSkeletonPlayer.create(rigc.compile_model(path, OPTIONS).artifact)
        for kind in ("meshopt", "plain"):
            self.files[kind] = folder / f"{path.name}.{kind}.glb"
            glb = rigc.compile_model(path, OPTIONS | {"glb": kind, "tolerance": f"{TOLERANCE:.2%}"}).glb
            self.files[kind].write_bytes(with_numbered_clips(glb))
        clips, random = len(self._player.clip_names), np.random.default_rng(0)
        self.samples = [(None, 0.0)]
        for clip in random.permutation(clips)[:CLIPS].tolist():
            self.samples += [(clip, self._player.duration(clip) * random.random()) for _ in range(TIMES)]

    def add_source(self):
        """As one file. Where --fit moves vertices, the repaired model stands in for it."""
        file = self.files["source"] = self.files["plain"].with_suffix(".source.glb")
        if any(repair.distance for repair in self._player.model.provenance.repairs):
            file.write_bytes(rigc.compile_model(self.path, OPTIONS | {"glb": "plain"}).glb)
        else:
            command = [TOOLS / "node_modules/.bin/gltf-transform", "copy", self.path, file]
            subprocess.run(command, check=True, capture_output=True)
        file.write_bytes(with_numbered_clips(file.read_bytes()))

    def poses(self, name=None):
        """What an importer has made of one of the files; or the exact artifact's."""
        if name is None:
            return [self._player.sample(*sample).positions() for sample in self.samples]
        return [np.fromfile(f"{self.files[name]}.{at}.f32", "<f4").reshape(-1, 3) for at in range(len(self.samples))]

    def error(self, name, reference=None):
        distance = max(map(cloud_distance, self.poses(name), self.poses(reference)))
        return distance / (self._player.model.size or 1)


def pose_all(command, cases, names):
    jobs = [(str(case.files[name]), case.samples) for case in cases for name in names]
    subprocess.run(command, input=json.dumps(jobs), text=True, check=True, stdout=subprocess.DEVNULL)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--babylon", type=Path, required=True, help="a folder whose node_modules has Babylon.js")
    parser.add_argument("--blender", required=True, help="a Python that has bpy")
    parser.add_argument("models", nargs="*", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = arguments.models or [SHARED / "corpus" / name for name in corpus_files()]
        cases = [Case(path, Path(folder)) for path in paths]
        invalid = khronos_errors([file for case in cases for file in case.files.values()])
        faults = [f"{file.name}: {', '.join(codes)}" for file, codes in invalid.items() if codes]
        pose_all(["node", shutil.copy(HERE / "babylon.mjs", arguments.babylon)], cases, ["meshopt"])
        blender = [arguments.blender, HERE / "blender.py"]
        pose_all(blender, cases, ["plain"])
        # Blender blends rotations and cubics in its own way, and cannot hold every hierarchy.
        doubted = [case for case in cases if case.error("plain") > TOLERANCE]
        for case in doubted:
            case.add_source()
        pose_all(blender, doubted, ["source"])
        print(
            "| Model | Babylon.js, meshopt | Blender, plain | The same, from the source in Blender |\n|---|--:|--:|--:|"
        )
        for case in cases:
            babylon, plain = case.error("meshopt"), case.error("plain")
            like_source = case.error("plain", "source") if case in doubted else None
            print(
                f"| {case.name} | {babylon:.3%} | {plain:.3%} | {'' if like_source is None else f'{like_source:.3%}'} |"
            )
            faults += [f"{case.name}: Babylon.js is {babylon:.3%} off"] * (babylon > TOLERANCE)
            faults += [f"{case.name}: Blender is {plain:.3%} off"] * ((like_source or 0) > TOLERANCE)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
