"""Builds that have little or nothing to do, in a folder of 2,000 real models, and `rigc --help`.

python -m benchmarks.incremental [--files 2000] [--runs 5]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from .processes import RIGC, cold_compile, compile_bytecode, measure, median, rigc_compile
from .workloads import benchmark_models, marked_copy, write_copies


def run(work, files, runs):
    models = [path.read_bytes() for path in benchmark_models()]
    source, output, cache = work / "source", work / "out", work / "cache"
    paths = write_copies(source, models, files)
    cold = cold_compile(source, output, "--fit", "--cache", cache)
    largest = max(range(len(models)), key=lambda index: len(models[index]))

    def show(label, step):
        cost = median(step(number) for number in range(runs))
        print(f"{label:42} {cost}  {cost.wall / cold.wall:6.1%} of the cold build", flush=True)

    def rebuild(_):
        return rigc_compile(source, output, "--fit")

    def change_one(number):
        paths[largest].write_bytes(marked_copy(models[largest], files + number))
        return rebuild(number)

    def check_out_afresh(number):
        for path in paths:
            path.touch()
        shutil.rmtree(output / ".rigc")
        return rebuild(number)

    print(f"{f'cold build of {files} files, filling a cache':42} {cold}", flush=True)
    show("empty output folder, full cache", lambda _: cold_compile(source, output, "--fit", "--cache", cache))
    show("nothing changed", rebuild)
    show("the largest file changed", change_one)
    show("fresh checkout of sources and output", check_out_afresh)
    show("rigc --help", lambda _: measure(*RIGC, "--help"))
    show("python -c pass, for scale", lambda _: measure(sys.executable, "-c", "pass"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=5)
    settings = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as work:
        run(Path(work), settings.files, settings.runs)


if __name__ == "__main__":
    main()
