import pytest

from support import rigs
from support.compiling import compiled, finding_of, model_of, refusal

CODE = "ACCESSOR_WEIGHTS_NON_NORMALIZED"


def light_vertex():
    gltf = rigs.limb(3)
    gltf.attribute("WEIGHTS_0")[80] *= 0.99
    return gltf


@pytest.mark.parametrize("relative", [False, True])
def test_a_repair_beyond_the_limit_is_an_error(relative):
    gltf = light_vertex()
    metres = finding_of(compiled(gltf, fit=True), CODE, "warning").distance
    amount, unit = (100 * metres / model_of(gltf, fit=True).size, "%") if relative else (1000 * metres, "mm")
    above, below = f"{amount * 1.01}{unit}", f"{amount * 0.99}{unit}"
    assert compiled(gltf, fit=True, max_repair_error=above).content_id == compiled(gltf, fit=True).content_id
    error = refusal(gltf, CODE, fit=True, max_repair_error=below)
    assert error.distance == metres
    assert "--max-repair-error" in error.message
    assert compiled(gltf, max_repair_error=above).rescued_by == ("--fit",)
    assert compiled(gltf, max_repair_error=below).rescued_by == ()


def test_a_limit_of_zero_allows_repairs_that_move_nothing():
    assert compiled(rigs.chain(65, clip=False), fit=True, max_repair_error="0mm").ok


def test_a_repair_keeps_the_hint_for_mending_the_source():
    repair = finding_of(compiled(light_vertex(), fit=True), CODE, "warning")
    assert "Normalize All" in repair.hint
    assert "--fit" not in repair.hint


def test_a_fault_that_leaves_with_a_dropped_joint_is_still_reported():
    gltf = rigs.chain(65, weighted=10, clip=False)
    gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])[64, 3, 0] = 0.5
    assert "other repairs" in finding_of(compiled(gltf, fit=True), "ACCESSOR_INVALID_IBM", "warning").message
