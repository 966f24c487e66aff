import numpy as np
import pytest

from support import planted, rigs, shapes
from support.compiling import model_of
from support.drawing import shared_renderer
from support.verifying import verdict_of


def differences(gltf, model):
    return [(each.code, each.pointer) for each in verdict_of(gltf, model).findings]


def test_dropped_and_renumbered_surfaces_are_followed():
    gltf = rigs.crate()
    gltf.json["meshes"][0]["primitives"][0]["material"] = rigs.add_material(gltf, normal_map=True)
    assert differences(gltf, model_of(gltf)) == []


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        (lambda gltf: gltf.json["materials"][0].update(doubleSided=True), "/doubleSided"),
        (lambda gltf: gltf.json["materials"][0].update(extensions={"KHR_materials_ior": {"ior": 2}}), "/extensions"),
        (
            lambda gltf: gltf.json["textures"][0].update(sampler=gltf.add("samplers", wrapS=33071)),
            "/pbrMetallicRoughness/baseColorTexture",
        ),
    ],
)
def test_a_change_that_no_frame_need_show_is_named(change, pointer):
    gltf = rigs.crate()
    model = model_of(gltf)
    change(gltf)
    assert differences(gltf, model) == [("VERIFY_MATERIAL", f"/materials/0{pointer}")]


def test_resized_images_are_compared_by_their_look():
    gltf = rigs.crate()
    noise = np.random.default_rng(3).integers(0, 2, (128, 128, 1)).repeat(3, axis=2) * 255
    material = gltf.json["materials"][0]
    material["pbrMetallicRoughness"]["baseColorTexture"]["index"] = gltf.texture(noise)
    material["emissiveTexture"] = {"index": gltf.texture(shapes.checker(128))}
    material["normalTexture"] = {"index": gltf.texture(shapes.ripples(128))}
    model = model_of(gltf, max_texture=32)
    assert all(image.info.resized for image in model.surfaces.images)
    assert differences(gltf, model) == []
    assert {code for code, _ in differences(gltf, planted.swap_textures(model))} == {"VERIFY_MATERIAL"}


def test_whole_numbers_may_be_written_with_a_point():
    gltf = rigs.crate(TEXCOORD_1=shapes.box()["TEXCOORD_0"] / 2)
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0.0, "texCoord": 1.0}
    gltf.json["textures"][0] = {"source": 0.0, "sampler": float(gltf.add("samplers", wrapS=33071.0, magFilter=9728.0))}
    assert verdict_of(gltf, renderer=shared_renderer()).findings == ()
