"""Fuzz one target with atheris: PYTHONPATH=tests python -m fuzz TARGET [libFuzzer flags]."""

import importlib
import sys

import atheris

if __name__ == "__main__":
    # The hook stays on while fuzzing, since rigc imports its modules only when they are needed.
    with atheris.instrument_imports(include=["rigc"], enable_loader_override=False):
        target = importlib.import_module(f"fuzz.{sys.argv.pop(1)}")
        atheris.Setup([*sys.argv[:1], "-max_len=96", "-timeout=60", *sys.argv[1:]], target.run)
        atheris.Fuzz()
