import numpy as np
import pytest

from support import planted, rigs
from support.compiling import model_of
from support.verifying import verdict_of


def test_a_dropped_morph_normal_is_named():
    gltf = rigs.crate(NORMAL=None)
    flat = planted.changed(model_of(gltf), "geometry", morph_normals=None)
    assert "NORMAL of morph target 1" in verdict_of(gltf, flat).findings[0].message


def test_directions_that_the_source_lacks_may_be_anything():
    deltas = {"POSITION": [[0, 0, 1], [0, 0, 0], [0, 0, 0]], "NORMAL": [[0.5, 0, 0]] * 3}
    gltf = rigs.triangle(NORMAL=[[0, 0, 0], [0, 0, 3], [0, 0, 1]], TANGENT=[[0, 0, 0, 1]] * 3, targets=[deltas])
    assert verdict_of(gltf).findings == ()


@pytest.mark.parametrize(("scale", "passes"), [(1, True), (64, False), (-64, False)])
def test_uvs_are_held_after_the_scale_of_their_transform(scale, passes):
    gltf = rigs.limb(textured=True)
    slot = gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    slot["extensions"] = {"KHR_texture_transform": {"scale": [1, scale]}}
    model = model_of(gltf, tolerance="0.05%")
    assert verdict_of(gltf, model).findings == ()
    shifted = planted.changed(model, "geometry", uv0=model.geometry.uv0 + np.float32(1 / 100_000))
    assert verdict_of(gltf, shifted).passed == passes
