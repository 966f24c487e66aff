"""`rigc verify` on the whole corpus, as seconds a model and as a multiple of compiling it in the same run.

python -m benchmarks.verify [-j 2] [--keep FOLDER] [-- MORE COMPILE FLAGS]
"""

import argparse
import compileall
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rigc.verifier.renderer.device import adapter_name

from .processes import RIGC, ROOT, compile_bytecode, measure
from .workloads import CORPUS

TARGET_SECONDS = 2.0  # For each model, on average.


def compile_corpus(work, flags):
    """Every model, with --fit, and as wide where only that profile takes it. Returns the output folders."""

    def build(output, *arguments):
        shutil.rmtree(output, ignore_errors=True)
        command = [*RIGC, "compile", *arguments, "-o", output, "--fit", "--no-config", "--format", "json", *flags]
        assets = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["assets"]
        return [CORPUS / asset["source"] for asset in assets if asset["status"] == "refused"]

    if not (refused := build(work / "portable", CORPUS)):
        return [work / "portable"]
    if refused := build(work / "wide", *refused, "--profile", "wide"):
        sys.exit(f"refused under both profiles: {refused}")
    return [work / "portable", work / "wide"]


def run(work, settings):
    start = time.perf_counter()
    outputs = compile_corpus(work, ["-j", str(settings.jobs), *settings.flags])
    compiling = time.perf_counter() - start
    report = work / "report.json"
    print(f"{adapter_name()}, {settings.jobs} processes; compiling took {compiling:.1f} s")
    for label, flags in (("with frames", []), ("cached", []), ("--no-render", ["--no-render"])):
        cost = measure(*RIGC, "verify", *outputs, "--no-config", "-j", settings.jobs, "-o", report, *flags)
        details = [asset["details"] for asset in json.loads(report.read_bytes())["assets"]]
        poses, frames = (sum(each[name] for each in details) for name in ("poses", "frames"))
        print(
            f"{label:12} {cost}  {cost.wall / len(details):.3f} s a model, {cost.wall / compiling:.1f} × compiling; "
            f"{len(details)} models passed on {poses:,} poses and {frames} frames"
        )
        if label == "with frames":
            print(f"{'':12} {cost.wall / len(details) / TARGET_SECONDS:.2f} of the {TARGET_SECONDS:g} s target")
            print(f"{'':12} at most {max(each['worst_frame_pixels'] for each in details)} wrong pixels in a frame")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="work in this folder and leave it")
    parser.add_argument("flags", nargs="*", help="more flags for rigc compile, after --")
    settings = parser.parse_args()
    compile_bytecode()
    compileall.compile_dir(ROOT / "verifier", quiet=2)
    with tempfile.TemporaryDirectory() as scratch:
        run(settings.keep or Path(scratch), settings)


if __name__ == "__main__":
    main()
