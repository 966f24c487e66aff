import pytest

from rigc.runtime.scene.world import World
from support.worlds import artifact_bytes, refused, stocked_folder

folder = pytest.fixture(stocked_folder)


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        ("lmib.rig", "WORLD_ARTIFACT_MISSING", "no file lmib.rig (did you mean 'limb.rig'?)"),
        ("limb", "WORLD_ARTIFACT_MISSING", "did you mean 'limb.rig'?"),
        ("nowhere/limb.rig", "WORLD_ARTIFACT_MISSING", "no file nowhere/limb.rig"),
        ("limb.GLB", "WORLD_INVALID", "is a source"),
        (".", "ARTIFACT_UNREADABLE", "not a regular file"),
        ("damaged.rig", "ARTIFACT_CHECKSUM", "damaged.rig"),
    ],
)
def test_an_artifact_that_cannot_be_used_is_named(folder, path, code, words):
    data = artifact_bytes("limb")
    (folder / "damaged.rig").write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    finding = refused(World(folder).add_model, "a", path)
    assert (finding.code, finding.pointer) == (code, "/models/a/artifact")
    assert words in finding.message


def test_one_content_is_one_asset_by_whatever_path(folder):
    (folder / "copies").mkdir()
    (folder / "copies" / "twin.rig").write_bytes(artifact_bytes("limb"))
    paths = ["limb.rig", "./copies/../limb.rig", "copies\\twin.rig", folder / "limb.rig"]
    world = World(folder, models={str(number): {"artifact": path} for number, path in enumerate(paths)})
    assert [use.instances for use in world.budget.artifacts] == [4]
    assert len({id(artifact) for artifact in world.artifacts.values()}) == 1


def test_an_edit_keeps_the_artifacts_that_were_read(folder):
    world = World(folder, models={"a": {"artifact": "limb.rig"}})
    (folder / "limb.rig").unlink()
    world.add_model("b", "./limb.rig")
    assert len(world.present().objects) == 2
