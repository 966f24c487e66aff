import numpy as np
import pytest

from support import planted, rigs, shapes
from support.compiling import model_of
from support.verifying import errors, verdict_of

OPTIONS = [{}, {"tolerance": "0.05%"}, {"tolerance": "3%"}]


def blended(gltf, mode="BLEND"):
    material = gltf.material(color=[1, 0, 0, 0.5], alphaMode=mode)
    for primitive in gltf.json["meshes"][0]["primitives"]:
        primitive["material"] = material
    return gltf


def reordered(model, order):
    return planted.changed(model, "geometry", triangles=model.geometry.triangles[order])


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_reversed_triangles_fail_only_if_they_are_blended(options):
    for mode, expected in (("BLEND", {"VERIFY_ORDER"}), ("MASK", set())):
        model = model_of(gltf := blended(rigs.limb(), mode), **options)
        assert errors(verdict_of(gltf, model)) == set()
        assert errors(verdict_of(gltf, reordered(model, slice(None, None, -1)))) == expected


def test_two_swapped_triangles_fail():
    model = model_of(gltf := blended(rigs.limb()))
    (finding,) = verdict_of(gltf, reordered(model, [1, 0, *range(2, len(model.geometry.triangles))])).findings
    assert (finding.code, finding.count) == ("VERIFY_ORDER", 1)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_triangles_that_are_drawn_many_times_are_in_order(options):
    gltf = blended(rigs.limb(indices=np.tile(shapes.tube(2, 0.25, 9, 8)["indices"].ravel(), 15)))
    assert errors(verdict_of(gltf, **options)) == set()


@pytest.mark.parametrize("options", OPTIONS[:2], ids=str)
def test_each_part_of_a_split_primitive_keeps_its_own_order(options):
    model = model_of(gltf := blended(rigs.chain(70, clip=False)), fit=True, **options)
    first, *_ = counts = model.geometry.primitives.triangle_counts
    assert (len(counts), errors(verdict_of(gltf, model))) == (2, set())
    order = [*reversed(range(first)), *range(first, counts.sum())]
    assert errors(verdict_of(gltf, reordered(model, order))) == {"VERIFY_ORDER"}


def test_the_blended_primitives_of_a_mesh_keep_their_order():
    gltf = rigs.triangle()
    gltf.json["meshes"][0]["primitives"].append(gltf.primitive(**shapes.sheet()))
    model = model_of(blended(gltf))
    swapped = planted.changed(model, "draws", primitives=model.draws.primitives[::-1])
    assert errors(verdict_of(gltf, swapped)) == {"VERIFY_ORDER"}
