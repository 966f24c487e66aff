"""golden/released/project has each option, key and section that came after the first release. All must open."""

import json
import shutil
import tomllib

import jsonschema
import msgspec
import pytest

import rigc
from rigc.compiler.options import changed_options
from rigc.formats.layout import LEVELS_TAG
from rigc.formats.manifest import Entry, encode_manifest
from rigc.formats.records import Metadata
from rigc.jobs.project.config import load_config
from rigc.jobs.single.job_file import read_job, run_job_file
from rigc.schemas import load_schema
from support import golden
from support.forgery import stored_meta
from support.golden import kept_of
from support.project import graded, workspace

here = pytest.fixture(workspace)

PROJECT = golden.FOLDER / "released" / "project"
MANIFEST = json.loads((PROJECT / "built/manifest.json").read_bytes())


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def keys_of_schema(schema):
    if isinstance(schema, dict):
        return set(schema.get("properties", ())) | keys_of_schema(list(schema.values()))
    return set().union(*map(keys_of_schema, schema)) if isinstance(schema, list) else set()


def test_the_stored_files_have_every_key():
    """A new key needs a new stored project, since these are never written again."""
    configs = [tomllib.loads(path.read_text(encoding="utf-8")) for path in golden.FOLDER.rglob("rigc.toml")]
    assert keys_of_schema(load_schema("config")) - keys_in(configs) == set()
    jobs = [json.loads(path.read_bytes()) for path in golden.FOLDER.rglob("*.job")]
    assert set(rigc.CompileOptions.__struct_fields__) - keys_in(jobs) == set()
    manifests = [json.loads(path.read_bytes()) for path in golden.FOLDER.rglob("manifest.json")]
    assert set(Entry.__struct_fields__) - keys_in(manifests) == set()
    baselines = [json.loads(path.read_bytes()) for path in golden.FOLDER.rglob("rigc-baseline.json")]
    assert keys_of_schema(load_schema("baseline")) - keys_in(baselines) == {"artifact"}  # Of a report.


def test_the_stored_artifacts_have_every_optional_section_and_key_of_meta():
    metas = [stored_meta(path.read_bytes()) for path in golden.FOLDER.glob("released/**/*.rig")]
    assert {tag for meta in metas for tag in meta.get("optional_sections", ())} == {LEVELS_TAG, "RMOT"}
    assert keys_of_schema(msgspec.json.schema(Metadata)) - keys_in(metas) == {"engine_bytes"}  # Never stored.


def test_the_config_means_what_it_did():
    config = load_config(PROJECT / "rigc.toml")
    for asset in MANIFEST["assets"]:
        assert changed_options(config.options_for(asset["source"], {}).options) == asset["options"]
    assert config.settings_for("a.glb").limits == {"glb_bytes": 1 << 20, "engine_bytes": 2 << 20}
    assert config.folder_limits == {"glb_bytes": 3 << 20, "engine_bytes": 4 << 20}


def test_the_manifest_fits_the_schema_and_loses_no_field():
    jsonschema.validate(MANIFEST, load_schema("manifest"))
    written = json.loads(encode_manifest(list(rigc.read_manifest(PROJECT / "built").assets)))
    assert kept_of(MANIFEST["assets"], written["assets"]) == MANIFEST["assets"]


def test_the_folder_passes_validate_with_its_content_ids(here):
    shutil.copytree(PROJECT, here.folder, dirs_exist_ok=True)
    found = here.json("validate")["assets"]
    assert [asset["content_id"] for asset in found] == [asset["content_id"] for asset in MANIFEST["assets"]]


def test_the_baseline_follows_a_renamed_source_and_holds_it_to_its_figure(here):
    shutil.copytree(PROJECT, here.folder, dirs_exist_ok=True)
    stored = (PROJECT / "rigc-baseline.json").read_text(encoding="utf-8").replace("walker.glb", "old name.glb")
    here.write("rigc.toml", (PROJECT / "rigc.toml").read_text(encoding="utf-8").replace('"1MiB"', "7100"))
    for figure, expected in (("10180", set()), ("10179", {("walker.glb", "BUDGET_GLB_BYTES")})):
        here.write("known.json", stored.replace('"figure": 10180', f'"figure": {figure}'))
        assert graded(here.json("validate", "--baseline", "known.json", status=len(expected))) == expected


def test_levels_root_motion_and_a_library_still_play():
    phone, walker, body, moves = (
        rigc.ModelSkeletonPlayer.create(PROJECT / f"built/{name}.rig") for name in ("phone", "walker", "body", "moves")
    )
    assert len(phone.at_level(1).sample().triangles()) < len(phone.sample().triangles())
    # The hips go from halfway between the first two of walkers.PLACES to the third.
    assert walker.root_motion("go", 0, 0.8).translation == pytest.approx([0.65, 0, 1.15], abs=2e-3)
    # Two joints turn by 45° each, so that the last one points along -X.
    assert body.with_clips(moves).sample(0, 1).node_world("joint2")[:3, 1] == pytest.approx([-1, 0, 0], abs=2e-3)


def test_the_job_loses_no_field_and_runs(tmp_path):
    path = str(PROJECT / "moves.job")
    stored = json.loads((PROJECT / "moves.job").read_bytes())
    assert kept_of(stored, json.loads(read_job(path).text())) == stored
    assert run_job_file(path, str(tmp_path / "moves.rig")).status == "compiled"
    assert rigc.ModelSkeletonPlayer.create(tmp_path / "moves.rig").clip_names == ["part"]
    assert (tmp_path / "moves.glb").exists()
