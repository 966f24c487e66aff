"""The C runtime on kaykit_Knight.glb: a pose against three.js's AnimationMixer, and a load.

python -m benchmarks.engine [--runs 3] [--cc gcc]

Both sides play every clip in a loop at 60 frames a second, and compute world matrices and palettes. A figure is the
CPU time of one pose: each clip's best run, averaged over all clips. The library is CMake's default build.
"""

import argparse
import json
import math
import subprocess

import rigc

from .player import three_js_seconds
from .processes import ROOT
from .workloads import CORPUS

FRAMES, FRAMES_A_SECOND = 600, 60  # As in engine.c.
TURNS = 3  # The two sides take turns, and the best of each counts.
KINDS = {"exact": None, "lossy": "0.05%"}
POSES = {
    "play": "playing forward",
    "jump": "at scattered times",
    "blend": "a blend of two clips",
    "check": "with the profile's rules and bounds",
    "skin": "with positions and normals skinned",
}
LOADS = {
    "first load": "a process's first load (goal: 5 ms)",
    "load": "a later load, and freeing it",
    "arena": "a load into the host's own arena",
}


def built(compiler):
    folder = ROOT / "build" / "engine" / f"benchmark-{compiler}"
    commands = [
        ["cmake", "-S", ROOT / "native", "-B", folder, f"-DCMAKE_C_COMPILER={compiler}"],
        ["cmake", "--build", folder, "--target", "rigc"],
        [compiler, "-O2", "-I", ROOT / "native/engine/include", ROOT / "benchmarks/engine.c", "-o", folder / "engine"],
    ]
    commands[-1] += [folder / "librigc.a", "-lzstd", "-lmeshoptimizer", "-lm"]
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder / "engine"


def measured(program, artifact, runs):
    return json.loads(subprocess.check_output([program, artifact, str(runs)]))


def main(runs, compiler):
    source, program, costs = CORPUS / "kaykit_Knight.glb", built(compiler), {kind: {} for kind in KINDS}
    for kind, tolerance in KINDS.items():
        artifact = program.with_name(f"{kind}.rig")
        artifact.write_bytes(rigc.compile_model(source, rigc.CompileOptions(fit=True, tolerance=tolerance)).artifact)
    peer = math.inf
    for _ in range(TURNS):
        peer = min(peer, three_js_seconds(source, FRAMES, runs, step=1 / FRAMES_A_SECOND, on_cpu=True))
        for kind, best in costs.items():
            for key, seconds in measured(program, program.with_name(f"{kind}.rig"), runs).items():
                best[key] = min(best.get(key, math.inf), seconds)
    print(f"{'three.js AnimationMixer':38}{peer * 1e6:7.2f} µs   (goal for playing forward: 0.05 of it)")
    for key, name in POSES.items():
        print(f"{name:38}" + "   ".join(f"{c[key] * 1e6:7.2f} µs {c[key] / peer:.3f} {k}" for k, c in costs.items()))
    for key, name in LOADS.items():
        print(f"{name:38}" + "   ".join(f"{c[key] * 1e3:7.2f} ms       {k}" for k, c in costs.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cc", default="gcc", help="the C compiler")
    arguments = parser.parse_args()
    main(arguments.runs, arguments.cc)
