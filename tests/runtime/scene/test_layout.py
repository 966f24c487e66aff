import pytest

from rigc.runtime.scene.world import World
from rigc.runtime.scene.world_file import WorldError
from support.worlds import refused, stocked_folder

folder = pytest.fixture(stocked_folder)


def limb(to=None, joint=None, **keys):
    attach = {"attach": {"to": to} | ({} if joint is None else {"joint": joint})} if to else {}
    return {"artifact": "limb.rig", **attach, **keys}


@pytest.mark.parametrize(
    ("models", "circle"),
    [
        ({"a": limb("a")}, "a → a"),
        ({"a": limb("b"), "b": limb("a")}, "a → b → a"),
        ({"tail": limb("a"), "a": limb("b"), "b": limb("c[0]"), "c": limb("a")}, ": a → b → c → a"),
    ],
)
def test_a_cycle_is_refused_once_with_its_members(folder, models, circle):
    with pytest.raises(WorldError) as caught:
        World(folder, models=models)
    (finding,) = caught.value.findings
    assert finding.code == "ATTACHMENT_CYCLE"
    assert finding.message.endswith(circle)


def test_a_chain_deeper_than_the_stack_may_be_written_child_first(folder):
    depth = 1_200
    models = {str(n): limb(str(n - 1) if n else None, position=[1, 0, 0]) for n in reversed(range(depth))}
    instances = World(folder, models=models).instances()
    assert list(instances) == list(models)
    assert instances[str(depth - 1)].placement[0, 3] == depth


@pytest.mark.parametrize(
    ("model", "pointer", "words"),
    [
        (limb(clip="bned"), "/models/b/clip", "'bend'"),
        (limb(clip="BEND"), "/models/b/clip", "limb.rig has no clip named 'BEND' (did you mean 'bend'?)"),
        (limb(clip=1), "/models/b/clip", "no clip 1"),
        (limb("knigth"), "/models/b/attach/to", "did you mean 'knight'?"),
        (limb("knight", "Joint1"), "/models/b/attach/joint", "'joint1'"),
        (limb("knight[0]"), "/models/b/attach/to", "it has no grid"),
        (limb("row[3]"), "/models/b/attach/to", "its copies are 0 to 2"),
    ],
)
def test_an_unknown_name_comes_with_the_nearest(folder, model, pointer, words):
    finding = refused(World, folder, models={"knight": limb(), "row": limb(grid={"columns": 3}), "b": model})
    assert (finding.code, finding.pointer, finding.name) == ("WORLD_NAME_UNKNOWN", pointer, "b")
    assert words in finding.message


def test_every_fault_is_reported_at_once(folder):
    with pytest.raises(WorldError) as caught:
        World(folder, models={"a": limb(clip="x"), "b": {"artifact": "y.rig"}, "c": limb("a", grid={"rows": 2})})
    assert {f.pointer for f in caught.value.findings} == {"/models/a/clip", "/models/b/artifact", "/models/c/grid"}


def test_the_search_for_faults_gives_up_after_a_hundred(folder):
    for model in (limb(clip="x"), None):
        with pytest.raises(WorldError, match="And 90 more") as caught:
            World(folder, models={str(n): model or {"artifact": f"{n}.rig"} for n in range(150)})
        assert len(caught.value.findings) == 100


def test_null_is_the_rest_pose(folder):
    assert World(folder, models={"a": limb(clip=None)}).instances()["a"].pose.clip is None


def test_a_skin_of_65_joints_needs_a_wide_world(folder):
    models = {"a": {"artifact": "chain65.rig"}}
    assert refused(World, folder, models=models).code == "SKIN_JOINT_LIMIT"
    assert World(folder, profile="wide", models=models).present().objects[0].palette.shape == (65, 3, 4)


def test_whole_numbers_may_be_written_with_a_point(folder):
    world = World(folder, models={"a": limb(clip=0.0, grid={"rows": 2.0}), "b": limb("a", 1.0)})
    assert list(world.instances()) == ["a[0]", "a[1]", "b[0]", "b[1]"]
