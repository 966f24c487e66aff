import json

from click.testing import CliRunner

from rigc.cli import cli
from support import shapes
from support.levels import ball, prop


def test_levels_from_the_config_are_built_listed_compared_and_verified(tmp_path, monkeypatch):
    def rigc(line):
        result = CliRunner().invoke(cli, line.split())
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.chdir(tmp_path)
    (tmp_path / "props.glb").write_bytes(prop(shapes.sheet(9, 9), ball()).glb())
    (tmp_path / "rigc.toml").write_text('[options]\nsimplify = "1um"\nlods = ["50cm"]\n', encoding="utf-8")
    rigc("compile props.glb -o out -j1")
    rigc("compile props.glb -o plain -j1 --lods none")
    header, mesh, level = (row.split(",") for row in rigc("inspect out/props.rig --table levels --format csv").split())
    assert header[:2] == ["level", "triangles"]
    assert int(level[1]) < int(mesh[1]) == 2 + 168
    assert float(mesh[2]) == (2 + 168) / (128 + 168)
    assert 0.25 < float(level[4]) <= 0.5
    assert "from 296 triangles" in rigc("inspect out/props.rig")
    assert f"triangles none → {level[1]}" in rigc("diff plain/props.rig out/props.rig")
    (asset,) = json.loads(rigc("verify out --no-render -j1 --format json"))["assets"]
    assert [each["triangles"] for each in asset["details"]["levels"]] == [int(mesh[1]), int(level[1])]
