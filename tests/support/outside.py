"""Where the corpus, the cases and the outside references are."""

import csv
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("RIGC_SHARED", ROOT.parent / "shared"))
TOOLS = ROOT / ".tools"


def unavailable(reason):
    """Skip the test, or fail it under CI, where nothing may be missing."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require(path):
    if not path.exists():
        unavailable(f"{path} is absent")
    return path


def corpus_index():
    """The rows of the corpus index, or none if it is absent."""
    index = SHARED / "corpus" / "INDEX.tsv"
    if not index.exists():
        return []
    return list(csv.DictReader(index.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def corpus_files():
    """Names for `parametrize`. Never empty, so that the `corpus` fixture gets its chance to skip or fail."""
    return [row["file"] for row in corpus_index()] or ["absent"]


def case_files():
    return sorted(path.name for path in (SHARED / "cases").glob("*.glb")) or ["absent"]
