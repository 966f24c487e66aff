"""The player's own skinning is part of what is verified."""

import pytest

from rigc.runtime.pose import Pose
from support import rigs
from support.verifying import errors, verdict_of


@pytest.mark.parametrize(
    ("field", "code"), [("positions", "VERIFY_POSITION"), ("normals", "VERIFY_NORMAL"), ("tangents", "VERIFY_NORMAL")]
)
def test_a_fault_in_the_players_skinning_fails_a_right_artifact(monkeypatch, field, code):
    real = Pose.vertices

    def negated(pose):
        vertices = real(pose)
        return vertices._replace(**{field: -getattr(vertices, field)})

    monkeypatch.setattr(Pose, "vertices", negated)
    assert errors(verdict_of(rigs.limb(TANGENT=[[0, 1, 0, 1]] * 81))) == {code}
