import numpy as np
import pytest

from rigc.verifier.compare.images import is_resized_copy
from support import rigs
from support.compiling import model_of
from support.gltf_builder import encode_image

CELLS = np.random.default_rng(0).integers(0, 2, (32, 32, 1)).repeat(4, 0).repeat(4, 1).repeat(3, 2)
WEAVE = (90 + 60 * CELLS).astype(np.uint8)  # Any such pattern is plain grey as a thumbnail.
PATCHED = WEAVE.copy()
PATCHED[:8, :8] = 255
NOISE = np.random.default_rng(1).integers(0, 256, (45, 64, 4), np.uint8)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_copy_shows_the_same_detail_everywhere(kind):
    def passes(pixels):
        return is_resized_copy(encode_image(WEAVE), encode_image(pixels[::2, ::2], kind, quality=92), covering=False)

    assert passes(WEAVE)
    assert not passes(WEAVE[::-1])
    assert not passes(PATCHED)
    assert not passes(WEAVE.repeat(2, axis=1))


def test_colour_under_zero_alpha_counts_unless_that_is_transparency():
    clear = np.dstack([WEAVE, 0 * WEAVE[..., 0]])
    original, blackened = encode_image(clear), encode_image(0 * clear[::2, ::2])
    assert is_resized_copy(original, blackened, covering=True)
    assert not is_resized_copy(original, blackened, covering=False)


@pytest.mark.parametrize(("kind", "side"), [("PNG", 1), ("PNG", 16), ("PNG", 50), ("JPEG", 20), ("WEBP", 20)])
@pytest.mark.parametrize("slot", ["normalTexture", "occlusionTexture", "emissiveTexture", "covering"])
def test_what_the_compiler_makes_is_a_copy(kind, side, slot):
    data = encode_image(NOISE[..., :3] if kind == "JPEG" else NOISE, kind)
    gltf = rigs.triangle(TEXCOORD_0=[[0, 0], [1, 0], [0, 1]])
    texture = gltf.texture(data, f"image/{kind.lower()}")
    fields = {"texture": texture, "alphaMode": "BLEND"} if slot == "covering" else {slot: {"index": texture}}
    gltf.json["meshes"][0]["primitives"][0]["material"] = gltf.material(**fields)
    (image,) = model_of(gltf, max_texture=side).surfaces.images
    assert is_resized_copy(data, image.data, covering=slot == "covering")
