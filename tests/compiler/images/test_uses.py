import numpy as np
import pytest

from rigc.compiler.images.uses import image_uses, sampled_texels
from rigc.verifier.reference.image_uses import sampled_mask, use_of
from support.compiling import model_of
from support.texturing import CORNERS, painting, square
from support.verifying import source_of

SIZE = 64, 48


def masks(**fields):
    """The compiler's and the verifier's."""
    gltf = square(painting(8), **fields)
    return sampled_texels(image_uses(model_of(gltf))[0], SIZE).sampled, sampled_mask(use_of(source_of(gltf), 0), SIZE)


@pytest.mark.parametrize(
    ("fields", "rows", "columns"),
    [
        ({"uvs": CORNERS / 4 + 0.25}, range(8, 29), range(12, 37)),
        ({"uvs": CORNERS / 4}, range(-4, 17), range(-4, 21)),
        ({"uvs": CORNERS / 4, "sampler": {"wrapS": 33071}}, range(-4, 17), range(21)),
        ({"uvs": CORNERS / 4 + [1.25, 0.25], "sampler": {"wrapS": 33648}}, range(8, 29), range(27, 52)),
        # A quarter turn takes (u, v) to (v, -u), after the scale and before the offset.
        (
            {"transform": {"scale": [0.25, 0.5], "rotation": np.pi / 2, "offset": [0.25, 0.5]}},
            range(8, 29),
            range(12, 53),
        ),
        ({"uvs": CORNERS / 4, "extensions": {"VRMC_materials_mtoon": {}}}, range(48), range(64)),
        ({"uvs": CORNERS / 4, "slot": "extensions/KHR_materials_future/matcapTexture"}, range(48), range(64)),
    ],
)
def test_a_square_samples_its_texels_and_four_around_them(fields, rows, columns):
    expected = np.zeros(SIZE[::-1], bool)
    expected[np.ix_(rows, columns)] = True
    for mask in masks(**fields):
        assert (mask == expected).all()


@pytest.mark.parametrize("wraps", [(10497, 33648), (33648, 33071), (33071, 10497)])
def test_the_compiler_and_the_verifier_agree_on_scattered_triangles(wraps):
    chance = np.random.default_rng(wraps)
    uvs = chance.uniform(-1, 2, (6, 1, 2)) + chance.uniform(-0.2, 0.2, (6, 4, 2))
    own, reference = masks(uvs=uvs.reshape(-1, 2), sampler={"wrapS": wraps[0], "wrapT": wraps[1]})
    assert 0.1 < own.mean() < 0.9
    assert (own == reference).all()


def test_an_extension_that_the_artifact_cannot_hold_moves_no_uvs():
    for mask in masks(uvs=CORNERS / 4, extensions={"KHR_xmp_json_ld": {"packet": 0}}):
        assert mask.sum() == 21 * 25
