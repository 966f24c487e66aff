import codecs
import json
import os

import pytest

from rigc.runtime.scene.world import World, compile_world
from rigc.runtime.scene.world_file import MAX_WORLD_BYTES, WorldError
from support.worlds import flattened, refused, stocked_folder

folder = pytest.fixture(stocked_folder)

HEAD = 'format = "rigc-world.1"\n'
TOML = HEAD + '[models."рыцарь"]\nartifact = "limb.rig"\nclip = "bend"\ntime = 0.5\n'
JSON = json.dumps(
    {"format": "rigc-world.1", "models": {"рыцарь": {"artifact": "limb.rig", "clip": "bend", "time": 0.5}}},
    indent=1,
    ensure_ascii=False,
)
LIMB = '[models.a]\nartifact = "limb.rig"\n'


@pytest.mark.parametrize(("name", "text"), [("w.toml", TOML), ("w.JSON", JSON)])
@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(str.encode, id="plain"),
        pytest.param(lambda text: codecs.BOM_UTF8 + text.encode(), id="byte-order mark"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="PowerShell"),
    ],
)
def test_every_way_of_saving_reads_the_same(folder, name, text, saved):
    (folder / name).write_bytes(saved(text))
    expected = World(folder, models={"рыцарь": {"artifact": "limb.rig", "clip": 0, "time": 0.5}}).present()
    assert flattened(World.load(folder / name).present()) == flattened(expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LIMB + "positon = [0, 0, 0]", "models.a: unknown key 'positon' (did you mean 'position'?)"),
        ("[modles.a]", "unknown key 'modles' (did you mean 'models'?)"),
        (LIMB + "attach = { to = 'b', jiont = 1 }", "models.a.attach: unknown key 'jiont' (did you mean 'joint'?)"),
        ("[shapes.s]\ntype = 'shpere'", "did you mean 'sphere'?"),
        ("[shapes.s]\ntype = 'sphere'\nradius = 1\ncentre = [0, 0, 0]", "shapes.s: unknown key 'centre' (did you"),
        ("[shapes.s]\ntype = 'union'\nsolids = [{ type = 'box', sise = 1 }]", "shapes.s.solids[0]: unknown key 'sise'"),
        ("[lights.l]\ntype = 'point'", "lights.l: the key 'position' is missing"),
        ("profile = 'Wide'", "did you mean 'wide'?"),
        (LIMB + "position = [0, 0]", "models.a.position: expected [x, y, z], not a list of 2"),
        (LIMB + "position = [0, 0, 1e7]", "models.a.position[2]: expected at most"),
        (LIMB + "scale = [1, 0, 1]", "models.a.scale[1]: expected a number other than 0"),
        (LIMB + "scale = 0.0", "models.a.scale: expected a number other than 0"),
        (LIMB + "time = nan", "models.a.time: nan is not a finite number"),
        (LIMB + "time = 12:00:00", "models.a.time: expected a number"),
        (LIMB + "clip = true", "models.a.clip: expected a name in quotes, or an index"),
        (LIMB + "tint = 'red'", 'models.a.tint: expected "#rrggbb"'),
        ('[models."a/b"]\nartifact = "limb.rig"', "without /"),
        ('[models."a\\n"]\nartifact = "limb.rig"', "without /"),
        ('[models.a]\nartifact = "out\\new.rig"', "forward slashes"),
        ("[[models]]\nartifact = 'limb.rig'", "models: expected a table, not a list"),
        (LIMB + LIMB, "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(folder, text, words):
    path = folder / "level.toml"
    path.write_text(HEAD + text)
    with pytest.raises(WorldError) as caught:
        World.load(path)
    assert str(caught.value).startswith(f"{path}: WORLD_INVALID: ")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ('{"format": "rigc-world.2", "new": 1}', "SCENE_VERSION", "'rigc-world.2' is not a format"),
        ('{"format": "rigc-checkpoint.0"}', "SCENE_VERSION", "'rigc-checkpoint.0' is not a format"),
        ('{"asset": {"version": "2.0"}}', "WORLD_INVALID", "not a world"),
        ('{"format": []}', "WORLD_INVALID", "not a world"),
        ("[]", "WORLD_INVALID", "expected a table"),
        ("", "WORLD_INVALID", "empty"),
        ('{"format": "rigc-world.1", "time": 1e999}', "WORLD_INVALID", "not a finite number"),
        ('{"format": "rigc-world.1", "models": {"a": {"artifact": "\\ud800"}}}', "WORLD_ARTIFACT_MISSING", "no file"),
        ('{"format": "rigc-world.1", "models": {"\\ud800": {"artifact": "a"}}}', "WORLD_INVALID", "expected a name"),
        pytest.param("[" * 100_000, "WORLD_INVALID", "nested", id="deep"),
        pytest.param(" " * (MAX_WORLD_BYTES + 1), "RESOURCE_LIMIT", "4 MiB", id="large"),
    ],
)
def test_what_is_not_a_world_of_this_version_is_refused(tmp_path, text, code, words):
    (tmp_path / "w.json").write_text(text)
    world, (finding,), budget = compile_world(tmp_path / "w.json")
    assert (world, budget, finding.code) == (None, None, code)
    assert words in finding.message


def test_only_regular_files_are_opened(tmp_path):
    assert "cannot be read" in refused(World.load, tmp_path / "absent.toml").message
    assert "not a regular file" in refused(World.load, tmp_path).message
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.toml")
        assert "not a regular file" in refused(World.load, tmp_path / "pipe.toml").message


def test_python_values_are_held_to_the_same_rules():
    circular = []
    circular.append(circular)
    assert "not a finite number" in refused(World, time=float("inf")).message
    assert "type set" in refused(World, sky={1, 2, 3}).message
    assert refused(World, sky=circular).code == "WORLD_INVALID"
