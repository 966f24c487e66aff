"""Choosing, building and loading the kernel library. Each process loads one, so these tests start their own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from rigc.native import build, library
from support import golden
from support.outside import ROOT, SHARED, unavailable

# Real models reach the remainders of vector loops, and the branches that small made ones do not.
REAL_MODELS = ["khronos_Fox.glb", "RobotExpressive.glb", "quaternius_Knight.glb", "assimp_quad_skin_8influences.glb"]
CONTENT_IDS = """
import json, sys, rigc
from rigc.native.library import library
from support import golden
ids = {name: golden.recompile(name).content_id for name in golden.ARTIFACTS}
for path in sys.argv[1:]:
    for tolerance in (None, "0.05%"):
        options = rigc.CompileOptions(fit=True, profile="wide", tolerance=tolerance)
        ids[f"{path} {tolerance}"] = rigc.compile_model(path, options).content_id
print(json.dumps([library()._name, ids]))
"""


def python(*arguments, kernels):
    env = os.environ | {"RIGC_KERNELS": str(kernels)}
    return subprocess.run([sys.executable, *arguments], cwd=ROOT / "tests", env=env, capture_output=True, text=True)


def test_both_variants_give_the_same_content(corpus):
    if "avx2" not in library.library()._name:
        pytest.skip("this run does not use AVX2")
    models = [SHARED / "corpus" / name for name in REAL_MODELS]
    found = {}
    for variant in build.variants():
        run = python("-c", CONTENT_IDS, *models, kernels=variant)
        assert run.returncode == 0, run.stderr
        path, found[variant] = json.loads(run.stdout)
        assert os.path.basename(path) == library.file_name(variant)
    assert found["baseline"] == found["avx2"]
    assert all(found["baseline"].values())
    assert golden.content_ids().items() <= found["baseline"].items()


@pytest.mark.parametrize(
    ("kernels", "cause"),
    [("avx512", "must be baseline, avx2"), (ROOT / "none.so", "is missing"), (ROOT / "Makefile", "cannot be loaded")],
    ids=["unknown", "missing", "no library"],
)
def test_a_library_that_cannot_be_used_is_a_broken_environment(tmp_path, kernels, cause):
    run = python("-m", "rigc", "compile", golden.source_path("faceted_limb"), "-o", tmp_path / "out", kernels=kernels)
    assert (run.returncode, cause in run.stderr, "Traceback" in run.stderr) == (2, True, False), run.stderr


def test_a_compiler_that_does_not_work_is_passed_over(monkeypatch):
    if not shutil.which("cc"):
        unavailable("there is no cc")
    monkeypatch.setenv("CC", "false")
    assert build.system_compiler()[0] == "cc"
    monkeypatch.setenv("CC", "cc -ffast-math -march=native")
    assert not {"-ffast-math", "-march=native"} & set(build.system_compiler())


def test_without_any_compiler_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(build, "find_spec", lambda name: None)
    with pytest.raises(build.BuildError, match="pip install 'ziglang"):
        build.any_compiler()
