"""The stored artifacts stay readable, and their sources keep compiling to the same content on any machine."""

import json
import os
import subprocess
import sys

import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__

import rigc
from rigc.formats.layout import SECTIONS
from support import golden
from support.outside import ROOT
from support.references import khronos_errors

IDS_WITHOUT_VECTOR_CODE = """
import json
from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__
from support import golden
assert not any(__cpu_features__[feature] for feature in __cpu_dispatch__)
print(json.dumps({name: golden.recompile(name).content_id for name in golden.ARTIFACTS}))
"""


@pytest.mark.parametrize("name", golden.ARTIFACTS)
def test_stored_artifact_reads(name):
    artifact = rigc.read_artifact(golden.artifact_path(name))
    assert artifact.content_id == golden.content_ids()[name]
    assert all(image.data for image in artifact.model.surfaces.images)


@pytest.mark.parametrize("name", golden.ARTIFACTS)
def test_recompiling_gives_the_same_content(name):
    assert golden.recompile(name).content_id == golden.content_ids()[name]


def test_content_is_the_same_without_vector_code():
    plain = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
        "OPENBLAS_CORETYPE": "Nehalem",  # Kernels without fused multiply-add.
        "PYTHONHASHSEED": "1",
    }
    command = [sys.executable, "-c", IDS_WITHOUT_VECTOR_CODE]
    output = subprocess.run(command, cwd=ROOT / "tests", env=os.environ | plain, check=True, stdout=subprocess.PIPE)
    assert json.loads(output.stdout) == golden.content_ids()


def test_every_format_and_section_is_covered():
    artifacts = [rigc.read_artifact(golden.artifact_path(name)) for name in golden.ARTIFACTS]
    assert {artifact.format.number for artifact in artifacts} == {5, 6, 7}
    assert {section.tag for artifact in artifacts for section in artifact.sections} >= set(SECTIONS)


def test_the_folder_holds_what_the_table_lists():
    assert {path.stem for path in golden.FOLDER.glob("sources/*")} == set(golden.SOURCES)
    stored = [*golden.FOLDER.glob("artifacts/*.rig"), *golden.CURRENT.glob("*.rig")]
    assert {path.stem for path in stored} == set(golden.ARTIFACTS)


def test_exact_artifacts_have_the_ids_of_the_first_release():
    changed = golden.stored_ids(golden.CURRENT).keys() & golden.stored_ids(golden.FOLDER).keys()
    assert [name for name in changed if "tolerance" not in golden.ARTIFACTS[name][1]] == []


def test_sources_that_need_no_repair_are_valid_gltf():
    paths = {golden.source_path(source) for source, options in golden.ARTIFACTS.values() if not options.get("fit")}
    assert khronos_errors(paths) == {path: [] for path in paths}
