import pytest

from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn
from support.verifying import verdict_of


@pytest.mark.parametrize(
    "columns",
    [
        pytest.param([1, 0, 0, 0, 0, -2, 0, 0, 0, 0, 3, 0], id="mirrored in Y"),
        pytest.param([1, 0, 0, 0, 0.4, 1, 0, 0, 0, 0.2, 2, 0], id="sheared"),
    ],
)
def test_a_matrix_joint_turns_alike_on_both_sides(columns):
    gltf = rigs.limb(clip=False)
    gltf.json["nodes"][0]["matrix"] = [*columns, 0, 0.5, 0, 1]
    verdict = verdict_of(gltf, clips=[rigs.limb()])
    assert verdict.findings == ()
    assert verdict.details["poses"] > 1 + 2 * 6


def test_borrowed_clips_find_their_joints_by_name_and_add_to_the_poses():
    donor = rigs.triangle()
    joints = rigs.add_joint_chain(donor, 2, 1.0)
    donor.clip("reach", Track(joints[1], "translation", [0, 1], [[0, 1, 0], [0, 101, 0]]))
    donor.clip("unrelated", Track(0, "rotation", [0, 1], [turn("x", 0), turn("x", 9)]))
    gltf = rigs.limb(clip=False)
    model = model_of(gltf)
    gltf.attribute("WEIGHTS_0")[4 * 9] = 0.5 + 1e-5, 0.5 - 1e-5, 0, 0  # Too little for a probe to show.
    assert verdict_of(gltf, model).passed
    worst = verdict_of(gltf, model, clips=[donor]).details["worst_vertex"]
    assert worst["pose"] == "clip 0 'reach' of moves.glb at 1 s"
    assert worst["distance"] == pytest.approx(100 * 1e-5, rel=0.01)
