import subprocess
import sys
from pathlib import Path

import pytest

from rigc.compiler.options import CompileOptions
from rigc.formats.errors import OptionError
from rigc.jobs.config import load_config
from rigc.reports.budgets import MEASURES
from rigc.schemas import load_schema
from support import rigs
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
    assert config.options_for("a.glb", {}) == CompileOptions(fit=True, tolerance="1mm")
    assert config.options_for("heroes/a.glb", {}) == CompileOptions(fit=True, tolerance="0.1mm")
    assert config.options_for("heroes/a_raw.glb", {}) == CompileOptions(fit=True, unit_scale=2.0)
    assert config.options_for("heroes/a.glb", {"fit": False, "tolerance": None}) == CompileOptions()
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
    assert set(definitions["options"]["properties"]) == set(CompileOptions.__struct_fields__)
    assert set(definitions["budget"]["properties"]) == {*MEASURES, "required_clips", "required_joints"}
    assert set(load_schema("config")["properties"]["folder_budget"]["properties"]) == set(MEASURES)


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
