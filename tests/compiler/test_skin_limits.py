"""Each limit of both profiles, at its value and one over."""

import numpy as np
import pytest

from support import rigs
from support.compiling import artifact_of, codes, compiled, refusal


def many_skins(*joint_counts):
    """One triangle, drawn once with each of several skins over the first joints of one chain."""
    gltf = rigs.triangle(**rigs.chain_influences(np.zeros(3), 1))
    del gltf.json["nodes"][0]["mesh"]
    joints = rigs.add_joint_chain(gltf, max(joint_counts), 0.01)
    for count in joint_counts:
        gltf.node(mesh=0, skin=gltf.skin(joints[:count], None))
    return gltf


@pytest.mark.parametrize(
    ("profile", "at_limit", "over", "code"),
    [
        ("portable", [64], [65], "SKIN_JOINT_LIMIT"),
        ("portable", [1] * 16, [1] * 17, "MODEL_SKIN_LIMIT"),
        ("portable", [64] * 4, [64] * 4 + [1], "MODEL_JOINT_LIMIT"),
        ("wide", [1024], [1025], "SKIN_JOINT_LIMIT"),
        ("wide", [1] * 256, [1] * 257, "MODEL_SKIN_LIMIT"),
        ("wide", [1024] * 16, [1024] * 16 + [1], "MODEL_JOINT_LIMIT"),
    ],
)
def test_limit(profile, at_limit, over, code):
    census = artifact_of(many_skins(*at_limit), profile=profile).census
    assert (census.skins, census.joints, census.largest_skin) == (len(at_limit), sum(at_limit), max(at_limit))
    assert codes(compiled(many_skins(*over), profile=profile)) == {code}


def test_the_joint_limit_names_the_skin_and_both_ways_out():
    finding = refusal(rigs.chain(65), "SKIN_JOINT_LIMIT")
    assert (finding.pointer.startswith("/skins/0"), finding.name) == (True, "chain0")
    assert "65" in finding.message
    assert "64" in finding.message
    assert "--fit" in finding.hint
    assert "--profile wide" in finding.hint


def test_a_skin_needs_a_joint():
    gltf = rigs.limb()
    gltf.json["skins"][0]["joints"] = []
    refusal(gltf, "SKIN_JOINT_LIMIT")


@pytest.mark.parametrize(("draws", "profile", "warned"), [(64, "portable", 0), (65, "portable", 1), (65, "wide", 0)])
def test_palette_matrices_are_counted_for_each_primitive(draws, profile, warned):
    gltf = many_skins(64)
    gltf.json["meshes"][0]["primitives"] *= draws
    result = compiled(gltf, profile=profile)
    assert result.census.palette_matrices == 64 * draws
    assert codes(result, "warning") == ({"PALETTE_LIMIT"} if warned else set())


@pytest.mark.parametrize(("images", "warned"), [(1, 0), (2, 1)])
def test_a_model_over_the_gpu_budget_gets_a_warning(images, warned):
    """A texture of 2048 pixels square takes 21.3 MiB with its mips, of the 32 allowed."""
    gltf = rigs.limb(textured=True)
    for number, slot in enumerate(["emissiveTexture", "occlusionTexture"][:images]):
        gltf.json["materials"][0][slot] = {"index": gltf.texture(np.full((2048, 2048), number, np.uint8))}
    result = compiled(gltf)
    assert result.ok
    assert codes(result, "warning") == ({"GPU_BUDGET"} if warned else set())


@pytest.mark.parametrize(
    ("build", "profile", "name", "number"),
    [
        (rigs.crate, "portable", "glb-rigid.1", 5),
        (rigs.crate, "wide", "glb-rigid.1", 5),
        (rigs.limb, "portable", "glb-skinned.1", 6),
        (rigs.limb, "wide", "glb-wide.1", 7),
    ],
)
def test_format(build, profile, name, number):
    assert artifact_of(build(), profile=profile).format[:2] == (name, number)


@pytest.mark.parametrize("options", [{"profile": "wide"}, {"fit": True}])
def test_skin_options_leave_a_rigid_content_id_alone(options):
    assert artifact_of(rigs.crate(), **options).content_id == artifact_of(rigs.crate()).content_id
