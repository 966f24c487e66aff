from click.testing import CliRunner

from rigc.cli import cli
from rigc.verifier import selftest
from support.drawing import shared_renderer


def test_it_names_the_adapter_and_writes_the_pairs(tmp_path):
    adapter = shared_renderer().adapter
    result = CliRunner().invoke(cli, ["selftest", "-o", str(tmp_path / "frames")])
    lines = result.stdout.splitlines()
    assert (result.exit_code, lines[0], lines[-1]) == (0, f"forward-shaders.6 on {adapter}", "9 of 9 pairs passed")
    assert len(list((tmp_path / "frames").glob("*.png"))) == 18


def test_a_pair_that_differs_gives_exit_status_one(monkeypatch):
    shared_renderer()
    static_panel = selftest.static_panel
    monkeypatch.setattr(selftest, "CASES", selftest.CASES[:2])
    monkeypatch.setattr(selftest, "static_panel", lambda pose: static_panel(pose._replace(clip=None)))
    result = CliRunner().invoke(cli, ["selftest"])
    assert result.exit_code == 1
    assert [line.split()[:2] for line in result.stdout.splitlines()[1:3]] == [
        ["passed", "rest"],
        ["FAILED", "translation"],
    ]
