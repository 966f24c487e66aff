import json
import os

import numpy as np
import pytest

from rigc.reports.baseline import read_baseline
from support import builds, rigs
from support.project import LIMB_TRIANGLES, LIMB_VERTICES, graded, workspace

here = pytest.fixture(workspace)


@pytest.mark.parametrize(
    ("key", "value", "code"),
    [
        ("vertices", LIMB_VERTICES, "BUDGET_VERTICES"),
        ("triangles", LIMB_TRIANGLES, "BUDGET_TRIANGLES"),
        ("drawn_triangles", 2 * LIMB_TRIANGLES, "BUDGET_TRIANGLES"),
        ("joints", 3, "BUDGET_JOINTS"),
        ("skin_joints", 3, "BUDGET_JOINTS"),
        ("influences", 2, "BUDGET_INFLUENCES"),
        ("palette_matrices", 6, "BUDGET_PALETTE_MATRICES"),
        ("draw_calls", 2, "BUDGET_DRAW_CALLS"),
        ("texture_size", 40, "BUDGET_TEXTURE_SIZE"),
        ("file_bytes", None, "BUDGET_FILE_BYTES"),
    ],
)
def test_a_budget_passes_at_its_limit_and_fails_below(here, key, value, code):
    gltf = rigs.limb(3)
    gltf.node("twin", mesh=0, skin=0)
    picture = gltf.texture(np.zeros((8, 40, 3), "uint8"))
    gltf.json["meshes"][0]["primitives"][0]["material"] = gltf.material(texture=picture)
    path = here.artifact("a.rig", gltf)
    value = value or path.stat().st_size
    here.configure(f"[budget]\n{key} = {value}")
    here.run("validate", "a.rig")
    here.configure(f"[budget]\n{key} = {value - 1}")
    report = here.json("validate", "a.rig", status=1)
    assert (graded(report), report["assets"][0]["status"]) == ({("a.rig", code)}, "failed")


def test_a_folder_budget_adds_up_and_names_the_largest(here):
    here.configure(f'[folder_budget]\ntriangles = {LIMB_TRIANGLES + 11}\ninfluences = 2\ngpu_bytes = "10kB"')
    here.build({"crate.glb": rigs.crate(), "limb.glb": rigs.limb()}, status=1)
    report = here.json("validate", status=1)
    assert graded(report) == {(None, "BUDGET_TRIANGLES"), (None, "BUDGET_GPU_BYTES")}
    assert "140 is 1 over the budget of 139; the largest: limb.glb (128), crate.glb (12)" in str(report["findings"])
    assert here.json("validate", "out", "models", status=1)["findings"] == report["findings"]


def test_a_budget_leaves_the_artifact_written_and_may_be_lowered(here):
    here.configure("[budget]\ntriangles = 1")
    here.build({"a.glb": rigs.limb()}, status=1)
    assert (here.folder / "out/a.rig").exists()
    here.configure('[budget]\ntriangles = 1\n[severity]\nBUDGET_TRIANGLES = "warning"')
    report = here.json("validate")
    assert (graded(report, "warning"), report["assets"][0]["status"]) == ({("a.glb", "BUDGET_TRIANGLES")}, "passed")
    assert here.json("validate", "--warnings-as-errors", status=1)["assets"][0]["status"] == "failed"
    here.configure('[budget]\ntriangles = 1\n[[override]]\nmatch = "a.*"\nseverity.BUDGET_TRIANGLES = "off"')
    assert here.json("compile", "--warnings-as-errors")["assets"][0]["findings"] == []


@pytest.mark.parametrize("severity", ["off", "info", "warning"])
def test_no_override_lets_an_invalid_artifact_be_written(here, severity):
    here.configure(f'[severity]\nACCESSOR_WEIGHTS_NON_NORMALIZED = "{severity}"')
    assert "stays an error" in here.build({"a.glb": builds.bad_weights()}, status=1).stdout
    assert list(here.folder.rglob("*.rig")) == []
    assert graded(here.json("validate", "models", status=1)) == {("a.glb", "ACCESSOR_WEIGHTS_NON_NORMALIZED")}


def test_a_repair_can_be_raised_to_an_error(here):
    here.configure('options.fit = true\nseverity.ACCESSOR_WEIGHTS_NON_NORMALIZED = "error"')
    here.build({"a.glb": builds.bad_weights()}, status=1)
    here.configure("options.fit = true\nwarnings_as_errors = true")
    here.run("compile", status=1)
    here.run("compile", "--no-warnings-as-errors")


def test_an_override_that_matches_nothing_is_a_warning(here):
    here.configure('[[override]]\nmatch = "heros/"')
    here.build({"heroes/a.glb": rigs.triangle()})
    assert graded(here.json("validate"), "warning") == {(None, "CONFIG_OVERRIDE_UNUSED")}


def faulty(*names):
    """A limb for each name, whose weights do not sum to 1."""
    gltf = rigs.limb(rings=2, sides=3)
    gltf.attribute("WEIGHTS_0")[0] *= 0.5
    mesh = gltf.json["meshes"][0]
    gltf.json["meshes"] = [mesh | {"name": name} for name in names]
    for index in range(1, len(names)):
        gltf.node(mesh=index, skin=0)
    return gltf


def test_a_baseline_fails_only_on_new_files_codes_and_names(here):
    here.write("models/a.glb", faulty("body"))
    here.run("validate", "models", "--write-baseline", "known.json")
    known = ["validate", "models", "--baseline", "known.json"]
    assert here.json(*known)["assets"][0]["status"] == "passed"

    shifted = faulty("unused", "body")
    shifted.json["nodes"][2]["mesh"] = 1
    here.write("models/a.glb", shifted)
    assert "/meshes/1/" in here.run("validate", "models", status=1).stdout
    here.run(*known)

    here.write("models/a.glb", faulty("body", "cape"))
    here.write("models/b.glb", faulty("body"))
    report = here.json(*known, status=1)
    assert [[finding["name"] for finding in asset["findings"]] for asset in report["assets"]] == [["cape"], ["body"]]


def test_a_project_with_refused_files_can_adopt_the_gate(here):
    here.configure('baseline = "known.json"\n[folder_budget]\ntriangles = 1')
    here.build({"bad.glb": faulty("body"), "good.glb": rigs.limb()}, "--no-baseline", status=1)
    assert "--write-baseline" in here.run("validate", status=2).stderr
    here.run("validate", "--write-baseline", "known.json")
    assert "the baseline hides 2 findings" in here.run("validate").stdout
    assert [asset["status"] for asset in here.json("compile")["assets"]] == ["refused", "cached"]
    here.run("validate", "--no-baseline", status=1)
    (here.folder / "models/good.glb").unlink()
    assert "1 that no longer occur" in here.build({"bad.glb": rigs.limb()}).stdout


def test_an_accepted_repair_does_not_excuse_a_refusal(here):
    here.write("a.glb", faulty("body"))
    here.run("validate", "a.glb", "--fit", "-o", "report.json")
    here.run("validate", "a.glb", "--fit", "--baseline", "report.json", "--warnings-as-errors")
    here.run("validate", "a.glb", "--baseline", "report.json", status=1)


def test_a_baseline_cannot_accept_that_nothing_was_checked(here):
    (here.folder / "empty").mkdir()
    here.run("validate", "empty", "--write-baseline", "known.json", status=1)
    assert graded(here.json("validate", "empty", "--baseline", "known.json", status=1)) == {(None, "NO_FILES_FOUND")}


def test_a_known_joint_does_not_excuse_the_next(here):
    here.write("rig.glb", rigs.limb(2))
    here.configure('skeleton = "rig.glb"')
    here.write("models/a.glb", rigs.limb(3))
    here.run("validate", "--write-baseline", "known.json")
    here.write("models/a.glb", rigs.limb(4))
    (asset,) = here.json("validate", "--baseline", "known.json", status=1)["assets"]
    assert [(finding["code"], finding["name"]) for finding in asset["findings"]] == [("SKELETON_JOINT_EXTRA", "joint3")]


def figures(here):
    baseline = read_baseline(here.folder / "known.json")
    return {file: {name: each.figure for (_, name), each in known.findings.items()} for file, known in baseline.items()}


@pytest.fixture
def adopted(here):
    here.configure('baseline = "known.json"\nbudget.triangles = 1\nfolder_budget.vertices = 30')
    here.write("models/heroes/a.glb", rigs.crate())
    here.write("models/b.glb", rigs.crate())
    here.run("validate", "--write-baseline", "known.json")
    return here


def test_the_project_s_baseline_holds_for_a_build_of_a_part(adopted):
    assert "hides 1 finding\n" in adopted.run("compile", "models/heroes", "-o", "x").stdout


@pytest.mark.parametrize("part", ["models/heroes", "models/heroes/a.glb"])
def test_writing_the_baseline_of_a_part_keeps_the_rest(adopted, part):
    adopted.write("models/heroes/a.glb", rigs.triangle())
    adopted.run("validate", part, "--write-baseline", "known.json")
    assert figures(adopted) == {"b.glb": {"triangles": 12}, "": {"vertices": 48}}
    (adopted.folder / "models/b.glb").unlink()
    adopted.run("validate", "models", "--write-baseline", "known.json")
    assert read_baseline(adopted.folder / "known.json") == {}


@pytest.mark.parametrize("name", ["known.json", "rigc.toml"])
def test_a_report_never_replaces_the_project_s_files(adopted, name):
    before = (adopted.folder / name).read_bytes()
    adopted.run("validate", "-o", f"models/../{name}", status=2)
    adopted.run("validate", "--no-baseline", "-o", name, status=2)
    assert (adopted.folder / name).read_bytes() == before


def test_a_baseline_is_not_read_back_from_where_it_was_sent(adopted):
    assert "hides 3 findings" in adopted.run("validate", "--write-baseline", os.devnull).stdout


def limb_of(triangles):
    return rigs.limb(rings=triangles // 16 + 1)


@pytest.mark.parametrize("table", ["budget", "folder_budget"])
@pytest.mark.parametrize("writing", ["--write-baseline", "-o"])
def test_an_accepted_overrun_is_a_ratchet(here, table, writing):
    here.configure(f'baseline = "known.json"\n{table}.triangles = 8')
    here.write("models/a.glb", limb_of(64))
    here.run("validate", "--no-baseline", writing, "first.json", status=int(writing == "-o"))
    (here.folder / "first.json").rename(here.folder / "known.json")
    assert "tightened" not in here.run("compile").stdout
    here.write("models/a.glb", limb_of(80))
    for command in ("compile", "validate"):
        assert "grown from the baseline's 64" in here.run(command, status=1).stdout
    here.write("models/a.glb", limb_of(48))
    assert "from 64 to 48\n  hint: Write it again" in here.run("compile").stdout
    here.run("validate", "--write-baseline", "known.json")
    here.write("models/a.glb", limb_of(64))
    here.run("compile", status=1)


def test_a_baseline_without_figures_accepts_any(here):
    here.configure('baseline = "known.json"\nbudget.triangles = 8')
    known = {"source": "a.glb", "findings": [{"code": "BUDGET_TRIANGLES", "name": "triangles", "severity": "error"}]}
    here.write("known.json", json.dumps({"schema": "rigc-baseline.1", "assets": [known]}))
    assert "hides 1 finding\n" in here.build({"a.glb": limb_of(160)}).stdout


def test_the_total_of_a_part_is_no_gain(adopted):
    adopted.write("models/heroes/c.glb", rigs.crate())
    adopted.run("validate", "--write-baseline", "known.json")
    assert "hides 3 findings\n" in adopted.run("validate", "models/heroes").stdout
    adopted.run("validate", "models/heroes", "--write-baseline", "known.json")
    assert figures(adopted)[""] == {"vertices": 72}


@pytest.mark.parametrize("gltf", [rigs.limb, lambda: faulty("body")], ids=["over budget", "refused"])
@pytest.mark.parametrize("command", ["compile", "validate", "validate models/heroes/new.glb"])
def test_a_baseline_follows_a_rename_and_not_a_copy(here, gltf, command):
    here.configure('baseline = "known.json"\nbudget.triangles = 8')
    old = here.write("models/old.glb", gltf())
    here.run("validate", "--write-baseline", "known.json")
    here.write("models/heroes/new.glb", old.read_bytes())
    assert {file for file, _ in graded(here.json(*command.split(), status=1))} == {"heroes/new.glb"}
    old.unlink()
    assert "it still has 'heroes/new.glb' as 'old.glb'" in here.run(*command.split()).stdout
    here.run("validate", "models/heroes/new.glb", "--write-baseline", "known.json")
    assert list(figures(here)) == ["heroes/new.glb"]


def test_one_entry_excuses_one_file_whatever_its_container(here):
    here.configure('baseline = "known.json"\nbudget.triangles = 8')
    old = here.write("models/old.glb", rigs.limb())
    here.run("validate", "--write-baseline", "known.json")
    old.unlink()
    for name in ("a.gltf", "b.gltf"):
        here.write(f"models/{name}", rigs.limb())
    assert graded(here.json("validate", status=1)) == {("b.gltf", "BUDGET_TRIANGLES")}
