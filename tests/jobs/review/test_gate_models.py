from dataclasses import replace

import msgspec
import pytest

from rigc.formats.records import Accuracy
from rigc.formats.writer import write_artifact
from support import rigs
from support.compiling import model_of
from support.project import graded, workspace

here = pytest.fixture(workspace)


def test_required_names(here):
    here.configure('[budget]\nrequired_clips = ["bend", "Bend"]\nrequired_joints = ["joint1", "hand.R"]')
    here.write("models/a.glb", rigs.limb())
    for command in ("validate", "compile", "compile", "validate"):  # Sources; fresh; remembered; artifacts.
        findings = here.json(command, status=1)["assets"][0]["findings"]
        assert [(f["code"], f["name"]) for f in findings] == [
            ("REQUIRED_CLIP_MISSING", "Bend"),
            ("REQUIRED_JOINT_MISSING", "hand.R"),
        ]


@pytest.mark.parametrize(("limit", "status"), [("2.1mm", 0), ("1.9mm", 1), ("0.1%", 0), ("0.09%", 1)])
def test_measured_error_in_metres_or_of_the_size(here, limit, status):
    model = model_of(rigs.limb())  # Its size is sqrt(4.5) m, so 2 mm is 0.094%.
    provenance = msgspec.structs.replace(model.provenance, accuracy=Accuracy(0.003, 0.002))
    here.write("a.rig", write_artifact(replace(model, provenance=provenance)))
    here.configure(f'budget.measured_error = "{limit}"')
    assert graded(here.json("validate", "a.rig", status=status)) == (
        {("a.rig", "BUDGET_MEASURED_ERROR")} if status else set()
    )


def test_a_compile_sees_an_edit_to_the_skeleton_or_the_rules(here):
    here.configure('[[override]]\nmatch = "heroes/"\nskeleton = "ref.glb"')
    here.write("ref.glb", rigs.limb(3))
    here.build({"heroes/a.glb": rigs.limb(3), "crate.glb": rigs.crate()})
    here.write("ref.glb", rigs.limb(4))
    assert graded(here.json("compile", status=1)) == {("heroes/a.glb", "SKELETON_JOINT_MISSING")}
    here.write("out/.rigc/gate.json", "damaged")
    here.run("compile", status=1)
    here.configure('skeleton = "ref.glb"\n[[override]]\nmatch = "*"\nskeleton = "none"')
    here.run("compile")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "is not a file"), (b"", "cannot be used"), (rigs.triangle().glb(), "has no joints")],
    ids=["absent", "empty", "rigid"],
)
def test_a_useless_skeleton_is_wrong_usage(here, content, cause):
    here.configure('skeleton = "ref.glb"')
    if content is not None:
        here.write("ref.glb", content)
    assert f"the skeleton ref.glb {cause}" in here.build({"a.glb": rigs.limb()}, status=2).stderr
    assert cause in here.run("validate", status=2).stderr
