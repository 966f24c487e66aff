import json

import pytest
from click.testing import CliRunner

import rigc
from rigc.cli import cli
from rigc.formats.errors import SetupError
from rigc.schemas import check_document
from support import planted, rigs
from support.drawing import shared_renderer


def run(*arguments):
    return CliRunner().invoke(cli, ["verify", *map(str, arguments), "--no-config"])


@pytest.fixture
def output(tmp_path):
    rigs.limb().save(tmp_path / "models/limb.glb")
    rigs.crate().save(tmp_path / "models/crate.glb")
    arguments = ["compile", str(tmp_path / "models"), "-o", str(tmp_path / "out"), "-j", "1", "--no-config"]
    assert CliRunner().invoke(cli, arguments).exit_code == 0
    return tmp_path / "out"


def test_workers_draw_and_one_bad_model_fails_alone(output):
    shared_renderer()  # Skips without an adapter.
    artifact = output / "limb.rig"
    artifact.write_bytes(planted.sealed(planted.spoil_key(rigc.read_artifact(artifact).model)))
    result = run(output, "-j", 2, "--format", "json")
    report = json.loads(result.stdout)
    check_document(report, "report", "the report")
    assert result.exit_code == 1
    assert [(each["source"], each["artifact"], each["status"]) for each in report["assets"]] == [
        ("crate.glb", "crate.rig", "passed"),
        ("limb.glb", "limb.rig", "failed"),
    ]
    assert all(each["details"]["frames"] for each in report["assets"])
    assert (output / "verify-failures/limb.difference.png").is_file()


def test_without_an_adapter_only_no_render_works(output, monkeypatch):
    def no_adapter():
        raise SetupError("no graphics adapter was found")

    monkeypatch.setattr("rigc.verifier.renderer.device.adapter_name", no_adapter)
    refused = run(output)
    assert refused.exit_code == 2
    assert "no graphics adapter" in refused.stderr
    assert "--no-render" in refused.stderr
    result = run(output, "--no-render", "-v", "-j", 1)
    assert result.exit_code == 0
    assert "2 passed" in result.stdout
    assert "0 frames compared" in result.stdout
    assert "limb.glb: passed; worst vertex" in result.stdout


def test_nothing_to_verify_is_wrong_usage():
    assert run().exit_code == 2


@pytest.mark.parametrize(
    ("weights", "words"),
    [([0.2] * 5, "worst repaired vertex"), ([0.4, 0.4, 0, 0, 0], "ACCESSOR_WEIGHTS_NON_NORMALIZED moves a vertex")],
    ids=["five joints", "a sum of 0.8"],
)
def test_the_last_line_says_how_far_a_repair_moved_a_vertex(tmp_path, weights, words):
    lanes = {"JOINTS_0": [0, 1, 2, 3], "WEIGHTS_0": weights[:4]}
    lanes |= {"JOINTS_1": [4, 0, 0, 0], "WEIGHTS_1": [weights[4], 0, 0, 0]} if weights[4] else {}
    source = rigs.limb(5, **{name: [row] * 81 for name, row in lanes.items()}).save(tmp_path / "models/limb.glb")
    arguments = ["compile", str(source), "-o", str(tmp_path / "out"), "--fit", "--no-config"]
    assert CliRunner().invoke(cli, arguments).exit_code == 0
    (repair,) = rigc.read_artifact(tmp_path / "out/limb.rig").model.provenance.repairs
    last_line = run(tmp_path / "out", "--no-render").stdout.splitlines()[-1]
    number, unit = last_line.partition(words)[2].split()[:2]
    assert float(number) * {"mm": 0.001, "cm": 0.01, "m": 1}[unit] == pytest.approx(repair.distance, rel=0.02)
