import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rigc.compiler.option_table import FILE_OPTIONS
from rigc.compiler.options import CompileOptions
from rigc.formats.errors import OptionError
from rigc.jobs.project.config import load_config
from rigc.reports.budgets import MEASURES
from rigc.schemas import load_schema
from support import golden, rigs
from support.project import graded, workspace

here = pytest.fixture(workspace)

LAYERED = """
exclude = ["wip/"]
[options]
fit = true
tolerance = "1mm"
[budget]
triangles = 100
file_bytes = "1.5 KiB"
measured_error = "2cm"
[[override]]
match = "heroes/"
options.tolerance = "0.1mm"
budget.triangles = 500
[[override]]
match = ["*_raw.glb"]
options = { tolerance = "none", unit_scale = 2 }
budget.file_bytes = "none"
"""


def test_later_overrides_win_and_flags_win_over_all(here):
    here.configure(LAYERED)
    config = load_config()
    assert config.options_for("a.glb", {}).options == CompileOptions(fit=True, tolerance="1mm")
    assert config.options_for("heroes/a.glb", {}).options == CompileOptions(fit=True, tolerance="0.1mm")
    assert config.options_for("heroes/a_raw.glb", {}).options == CompileOptions(fit=True, unit_scale=2.0)
    assert config.options_for("heroes/a.glb", {"fit": False, "tolerance": None}).options == CompileOptions()
    assert config.settings_for("a.glb").limits == {"triangles": 100, "file_bytes": 1536, "measured_error": 0.02}
    assert config.settings_for("heroes/a_raw.glb").limits == {"triangles": 500, "measured_error": 0.02}
    assert (config.excludes("x/wip/a.glb"), config.excludes("a.glb")) == (True, False)


def test_it_is_found_upwards_and_its_paths_lead_from_its_folder(here, monkeypatch):
    assert load_config().path is None
    here.configure()
    monkeypatch.chdir(here.write("models/deep/a.glb", rigs.limb()).parent)
    assert (load_config().sources, load_config().output) == ((Path("../../models"),), Path("../../out"))
    here.run("compile")
    assert (here.folder / "out/deep/a.rig").exists()
    assert [asset["status"] for asset in here.json("validate")["assets"]] == ["passed"]


def test_overrides_hold_when_only_a_part_is_named(here):
    here.configure('[[override]]\nmatch = "heroes/*.glb"\nbudget.triangles = 1')
    here.write("models/heroes/a.glb", rigs.limb())
    assert graded(here.json("validate", "models/heroes/a.glb", status=1)) == {("heroes/a.glb", "BUDGET_TRIANGLES")}
    assert graded(here.json("compile", "models/heroes", "-o", "x", status=1)) == {("a.glb", "BUDGET_TRIANGLES")}
    assert graded(here.json("validate", "x", status=1)) == {("a.glb", "BUDGET_TRIANGLES")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[budjet]", "unknown key 'budjet' .did you mean 'budget'"),
        ('[severity]\nBUDGET_TRIANGLE = "off"', "severity: unknown code .* 'BUDGET_TRIANGLES'"),
        ('[[override]]\nmatch = "x"\noptions.tolerance = "0mm"', r"override\[0\]: the tolerance must be above zero"),
        ('[folder_budget]\nmeasured_error = "1e999m"', "'1e999m' is not a distance"),
        (r'baseline = "x\new.json"', "baseline: expected a path .* forward slashes"),
    ],
)
def test_a_fault_is_wrong_usage_and_names_the_file(here, text, message):
    here.configure(text)
    with pytest.raises(OptionError, match=f"^rigc.toml: {message}"):
        load_config()
    assert "rigc.toml" in here.run("validate", status=2).stderr


def test_the_schema_has_every_option_and_budget():
    definitions = load_schema("config")["$defs"]
    assert set(definitions["options"]["properties"]) == {
        *CompileOptions.__struct_fields__,
        "preset",
        *(row.name for row in FILE_OPTIONS),
    }
    assert set(definitions["budget"]["properties"]) == {*MEASURES, "required_clips", "required_joints"}
    assert set(load_schema("config")["properties"]["folder_budget"]["properties"]) == set(MEASURES)


def test_a_file_that_passed_is_checked_again_once_it_changes(here):
    here.configure("[options]\nfit = true")
    here.build({"a.glb": rigs.limb()})
    here.configure("[options]\nfit = 1")  # Equal to true in Python, and not in the schema.
    assert "options.fit: expected true or false" in here.run("compile", status=2).stderr


def test_a_build_with_no_changes_imports_nothing_heavy(here):
    here.configure('baseline = "known.json"\nskeleton = "models/a.glb"\n[budget]\nrequired_clips = ["run"]')
    here.write("known.json", '{"schema": "rigc-baseline.1", "assets": []}')
    here.build({"a.glb": rigs.limb()}, status=1)
    script = (
        "import sys; from rigc.cli import cli\n"
        "for kind in ('text', 'json'): cli(['compile', '--format', kind], standalone_mode=False)\n"
        "print(sorted({'numpy', 'rich', 'jsonschema'} & set(sys.modules)))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "REQUIRED_CLIP_MISSING" in output
    assert "1 cached" in output
    assert output.endswith("[]\n")


def test_a_glob_that_names_one_source_folder_leaves_the_others_alone(here):
    here.write(
        "rigc.toml",
        'sources = ["heroes", "props"]\noutput = "out"\nexclude = "heroes/wip"\n'
        '[[override]]\nmatch = "heroes/"\nbudget.triangles = 1\n'
        '[[override]]\nmatch = "props/*.glb"\nbudget.required_clips = ["open"]\noptions.collision = true',
    )
    for name in ("heroes/a.glb", "heroes/wip/b.glb", "props/c.glb", "props/wip/d.glb"):
        here.write(name, rigs.crate())
    expected = {("a.glb", "BUDGET_TRIANGLES"), ("c.glb", "REQUIRED_CLIP_MISSING")}
    for command in ("validate", "compile", "validate"):
        report = here.json(command, status=1)
        assert (graded(report), graded(report, "warning")) == (expected, set())
        colliding = {asset["source"]: asset["census"]["collision_triangles"] for asset in report["assets"]}
        assert colliding == {"a.glb": 0, "c.glb": 12, "wip/d.glb": 0}
    shutil.rmtree(here.folder / "heroes")
    assert graded(here.json("validate", "out", status=1)) == expected


@pytest.mark.parametrize("command", [["compile", "-o", "x"], ["validate"]])
def test_excludes_hold_in_a_part_unless_the_part_itself_is_excluded(here, command):
    here.configure('exclude = ["heroes/wip/", "*_old.glb"]')
    for name in ("heroes/a.glb", "heroes/wip/b.glb", "heroes/wip/b_old.glb"):
        here.write(f"models/{name}", rigs.triangle())
    assert [asset["path"] for asset in here.json(*command, "models/heroes")["assets"]] == ["models/heroes/a.glb"]
    assert [a["path"] for a in here.json(*command, "models/heroes/wip")["assets"]] == ["models/heroes/wip/b.glb"]


def test_the_first_release_s_config_means_what_it_did():
    config = load_config(golden.FOLDER / "project/rigc.toml")
    places = [*config.sources, config.output, config.asset_root, config.cache, config.baseline]
    assert [place.name for place in places] == ["models", "out", "project", ".cache", "rigc-baseline.json"]
    options = CompileOptions(
        fit=True,
        profile="wide",
        tolerance="0.05%",
        unit_scale=0.5,
        collision=True,
        scene=0,
        max_repair_error="2cm",
        max_texture=512,
        external_images=True,
    )
    assert config.options_for("a.glb", {}).options == options
    assert config.options_for("heroes/a.glb", {}).options.tolerance is None
    limits = config.settings_for("a.glb").limits
    assert (limits["file_bytes"], limits["gpu_bytes"]) == (2 * 1024**2, 32_000_000)
    assert (config.folder_limits["gpu_bytes"], config.folder_limits["measured_error"]) == (1.5 * 1024**3, 0.01)
    names = ["a.glb", "x/wip/a.glb", "a_old.gltf", "keep_old.glb"]
    assert list(filter(config.excludes, names)) == ["x/wip/a.glb", "a_old.gltf"]


def test_the_first_release_s_baseline_hides_what_it_did(here):
    shutil.copytree(golden.FOLDER / "project", here.folder, dirs_exist_ok=True)
    for folder, name in [("", "limb"), ("heroes/", "puppet"), ("props/", "crate")]:
        here.write(f"models/{folder}{name}.glb", golden.source_path(name).read_bytes())
    assert graded(here.json("compile", "--no-baseline", status=1)) == {
        ("heroes/puppet.glb", "SKELETON_JOINT_EXTRA"),
        ("limb.glb", "BUDGET_TRIANGLES"),
        ("limb.glb", "REQUIRED_CLIP_MISSING"),
        (None, "BUDGET_VERTICES"),
    }
    assert "the baseline hides 4 findings\n" in here.run("validate").stdout
