import json
import shutil

import pytest

from rigc.jobs.worlds import save_checkpoint
from rigc.runtime.scene.world import World, compile_world
from support.worlds import artifact_bytes, flattened, refused, stocked_folder

folder = pytest.fixture(stocked_folder)


@pytest.fixture
def world(folder):
    world = World(folder, time=1 / 3)
    world.add_model("moving", "limb.rig", clip="bend", scale=(-1, 1, 1), grid={"rows": 2, "stagger": 0.1})
    world.add_model("at rest", "./small.rig", rotation=(10, 20, 30))
    world.add_model("ящик", "crate.rig", clip="spin", attach={"to": "moving[1]", "joint": 1})
    return world


@pytest.fixture
def saved(world, folder):
    save_checkpoint(world, folder / "saves" / "a.json")
    return folder / "saves" / "a.json"


def test_a_restored_world_presents_the_same_and_plays_on(world, saved):
    restored = World.load(saved)
    for seconds in (None, 0.9):
        assert flattened(restored.present(seconds)) == flattened(world.present(seconds))
    at_rest = next(item for item in restored.present().objects if item.id == "at rest/0")
    assert at_rest.palette[:, 0, 0] == pytest.approx([0.01, 0.01])


def test_it_moves_with_its_artifacts(world, saved, folder, tmp_path_factory):
    moved = shutil.move(folder, tmp_path_factory.mktemp("moved") / "project")
    assert flattened(World.load(moved / "saves" / "a.json").present()) == flattened(world.present())


def test_saving_a_restored_world_gives_the_same_file(saved):
    save_checkpoint(World.load(saved), saved.with_name("b.json"))
    assert saved.with_name("b.json").read_bytes() == saved.read_bytes()


def test_a_changed_artifact_is_named(saved, folder):
    (folder / "small.rig").write_bytes(artifact_bytes("limb"))
    finding = refused(World.load, saved)
    assert finding.code == "CHECKPOINT_ARTIFACT_CHANGED"
    assert "../small.rig has changed" in finding.message


def test_the_ids_are_of_what_was_read_not_of_what_is_on_disk(world, folder):
    (folder / "crate.rig").write_bytes(artifact_bytes("one"))
    save_checkpoint(world, folder / "a.json")
    assert "CHECKPOINT_ARTIFACT_CHANGED" in [each.code for each in compile_world(folder / "a.json").findings]


def test_a_missing_artifact_is_named(saved, folder):
    (folder / "crate.rig").unlink()
    finding = refused(World.load, saved)
    assert finding.code == "WORLD_ARTIFACT_MISSING"
    assert "../crate.rig" in finding.message


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda saved: saved["artifacts"].pop("../crate.rig"), "WORLD_INVALID", "no content id for ../crate.rig"),
        (lambda saved: saved.pop("artifacts"), "WORLD_INVALID", "'artifacts' is missing"),
        (lambda saved: saved["world"]["models"]["moving"].update(sped=1), "WORLD_INVALID", "did you mean 'speed'"),
        (lambda saved: saved["world"].update(format="rigc-world.2"), "WORLD_INVALID", "rigc-world.2"),
        (lambda saved: saved.update(format="rigc-checkpoint.2"), "SCENE_VERSION", "rigc-checkpoint.2"),
    ],
)
def test_a_checkpoint_is_not_trusted(saved, change, code, words):
    checkpoint = json.loads(saved.read_text())
    change(checkpoint)
    saved.write_text(json.dumps(checkpoint))
    finding = refused(World.load, saved)
    assert finding.code == code
    assert words in finding.message


def test_an_instant_that_cannot_be_drawn_keeps_the_old_checkpoint(world, saved):
    before = saved.read_bytes()
    world.add_model("gone", "shrinking.rig", clip=0, time=1, loop=False)
    assert refused(save_checkpoint, world, saved).code == "POSE_SINGULAR"
    assert saved.read_bytes() == before
