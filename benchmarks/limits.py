"""How long rigc takes to refuse each bomb under a 2 GB memory cap, against a valid triangle in the same run.

python -m benchmarks.limits
"""

import tempfile
import time
from pathlib import Path

from tests.support import rigs
from tests.support.bombs import BOMBS, validate_under_cap, write_bomb

from .processes import compile_bytecode


def timed(path):
    start = time.perf_counter()
    _, codes = validate_under_cap(path)
    return time.perf_counter() - start, codes


def main():
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        baseline, _ = timed(rigs.triangle().save(Path(scratch) / "triangle.glb"))
        print(f"{'a valid triangle':34} {baseline:5.2f} s")
        for bomb in BOMBS:
            seconds, codes = timed(write_bomb(bomb, Path(scratch)))
            print(f"{bomb.__name__:34} {seconds:5.2f} s  {seconds / baseline:4.1f} x  {', '.join(sorted(codes))}")


if __name__ == "__main__":
    main()
