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
