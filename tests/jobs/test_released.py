"""The jobs and the manifest that the first release wrote. Every later release must keep reading them as they are."""

import json
import shutil

import jsonschema
import msgspec
import pytest

import rigc
from rigc.formats.manifest import encode_manifest
from rigc.jobs.builds.stale import Freshness
from rigc.jobs.single.job_file import read_job, run_job_file
from rigc.schemas import load_schema
from support import golden
from support.builds import codes, sha256
from support.golden import kept_of

RELEASED = golden.FOLDER / "builds"


def test_the_manifest_fits_the_schema_and_loses_no_field():
    stored = json.loads((RELEASED / "built/manifest.json").read_bytes())
    jsonschema.validate(stored, load_schema("manifest"))
    written = encode_manifest(list(rigc.read_manifest(RELEASED / "built").assets))
    assert kept_of(stored["assets"], json.loads(written)["assets"]) == stored["assets"]


def test_the_manifest_still_leads_to_its_sources_and_artifacts():
    entries, freshness = rigc.read_manifest(RELEASED / "built").assets, Freshness(RELEASED / "built")
    assert [entry.artifact for entry in entries] == [None, "mended.rig", "props/sign.rig", None]
    assert {freshness.source_change(entry) or freshness.artifact_change(entry) for entry in entries} == {None}


def test_a_build_takes_over_the_folder_and_removes_what_the_first_release_wrote(builds):
    shutil.copytree(RELEASED, builds.folder, dirs_exist_ok=True)
    builds.output = builds.folder / "built"
    shutil.rmtree(builds.source / "props")
    assert codes(builds.build(options={"fit": True})) == ["ARTIFACT_REMOVED"]
    assert list(builds.files()) == ["lost.rig", "manifest.json", "mended.rig"]  # --fit now mends a lost image.
    assert list(builds.entries()) == ["lost.glb", "mended.glb", "sloppy.glb"]


@pytest.mark.parametrize("name", ["sign", "mended", "lost"])
def test_a_job_loses_no_field(name):
    stored, job = json.loads((RELEASED / f"{name}.job").read_bytes()), read_job(str(RELEASED / f"{name}.job"))
    assert kept_of(stored, json.loads(msgspec.json.encode(job))) == stored


def test_the_jobs_run_with_their_options_and_files(tmp_path):
    sign, mended, lost = (
        run_job_file(str(RELEASED / f"{name}.job"), str(tmp_path / f"{name}.rig"))
        for name in ("sign", "mended", "lost")
    )
    assert (sign.status, mended.status, codes(lost)) == ("compiled", "compiled", ["IO_ERROR"])
    model = rigc.read_artifact(tmp_path / "sign.rig").model
    assert model.size == pytest.approx(3**0.5 / 2, abs=1e-3)  # A unit cube, at a unit scale of 0.5.
    assert model.collision is not None
    image = (RELEASED / "models/props/sign face.png").read_bytes()
    assert (tmp_path / f"images/{sha256(image)}.png").read_bytes() == image
