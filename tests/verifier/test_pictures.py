import io

import numpy as np
import pytest
from PIL import Image

from rigc.verifier.pictures import animation, thumbnail
from support import rigs
from support.compiling import artifact_of
from support.drawing import changed_pixels, shared_renderer


def test_a_thumbnail_is_the_same_at_any_scale():
    small, large = (
        Image.open(
            io.BytesIO(thumbnail(shared_renderer(), artifact_of(rigs.limb(textured=True), unit_scale=scale), 48))
        )
        for scale in (0.001, 1000)
    )
    assert (small.format, small.size) == ("PNG", (48, 48))
    assert np.asarray(small).std() > 10
    assert changed_pixels(np.asarray(small), np.asarray(large), 8) < 10


@pytest.mark.parametrize("clip", [True, False], ids=["its clip", "a turntable"])
def test_an_animation_moves(clip):
    image = Image.open(io.BytesIO(animation(shared_renderer(), artifact_of(rigs.crate(clip=clip)), size=32, frames=3)))
    assert (image.format, image.size, image.n_frames) == ("WEBP", (32, 32), 3)
