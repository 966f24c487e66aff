"""The Python reader and player run the set, and the set tries every check that this reader has."""

import ast
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

import rigc
from conformance import stored
from conformance.forged import wrong_types
from support.outside import ROOT

READER = ROOT / "formats" / "reader"
ADVICE = "add a forgery to the reader's tests, run `PYTHONPATH=tests python -m conformance`, and mend the other readers"
# Of files, memory and the helpers that word a refusal, which bytes alone cannot try.
OUTSIDE_THE_BYTES = {"read_artifact", "_read_file", "_find", "require", "checked", "refuse", "check_range"}
# An earlier check refuses every file that would get so far.
NEVER_REACHED = "bounds joints that nothing weighs"
NEVER_NAMED = {"no_memory", "palettes_not_finite", "rotations_missing", "tables_disagree"}
UNLIMITED = ("colors", "keys", "morph_normals", "morph_tangents", "tangents", "times", "uv0", "uv1", "weights")
NEVER_NAMED |= {f"{array}_too_large" for array in UNLIMITED}


@cache
def outcome(data):
    try:
        return rigc.read_artifact(data).content_id
    except rigc.ArtifactError as error:
        return error


def verdict(data):
    result = outcome(data)
    return (None, result) if isinstance(result, str) else (result.code, None)


def refusing_frames():
    for case in stored.cases():
        if "code" in case:
            yield from traceback.walk_tb(outcome(stored.bytes_at(case["file"])).__traceback__)


def checks_in(path):
    """The lines of each statement that can refuse an artifact."""
    functions = [each for each in ast.walk(ast.parse(path.read_bytes())) if isinstance(each, ast.FunctionDef)]
    for node in (node for each in functions if each.name not in OUTSIDE_THE_BYTES for node in ast.walk(each)):
        called = ast.unparse(node.func).split(".")[-1] if isinstance(node, ast.Call) else ""
        raises = isinstance(node, ast.Raise) and "MemoryError" not in ast.unparse(node)
        if (raises or called in ("require", "refuse", "check_range")) and NEVER_REACHED not in ast.unparse(node):
            yield range(node.lineno, node.end_lineno + 1)


def test_every_verdict():
    assert stored.disagreements(verdict) == []


@pytest.mark.parametrize("name", stored.posed_cases())
def test_poses_and_root_motion(name):
    case = stored.posed_cases()[name]
    player = rigc.ModelSkeletonPlayer.create(stored.bytes_at(case["file"]))
    stored.assert_poses(case, player.sample)
    for step in case["steps"]:
        (x, _, z), turn = player.root_motion(step["clip"], step["start"], step["end"], step["loop"])
        assert (x, z, turn) == pytest.approx((step["x"], step["z"], step["turn"]))


def test_every_check_refuses_some_case():
    reached = {(Path(frame.f_code.co_filename).resolve(), line) for frame, line in refusing_frames()}
    checks = [(path, lines) for path in sorted(READER.rglob("*.py")) for lines in checks_in(path)]
    assert len(checks) > 80
    untried = [f"{path.name}:{lines[0]}" for path, lines in checks if not any((path, at) in reached for at in lines)]
    assert untried == [], ADVICE


def test_every_fault_of_a_kernel_is_named_for_some_case():
    named = {frame.f_locals["fault"] for frame, _ in refusing_frames() if frame.f_code.co_name == "refuse"}
    modules = [import_module(f"rigc.formats.reader.checks.{path.stem}") for path in READER.glob("checks/[a-z]*.py")]
    assert {fault for module in modules for fault in getattr(module, "_FAULTS", ())} - named == NEVER_NAMED, ADVICE


def test_every_typed_key_of_meta_has_a_case():
    assert wrong_types().keys() - {case["name"] for case in stored.cases()} == set(), ADVICE
