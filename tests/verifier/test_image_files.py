import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from rigc.runtime.scene.presentation import Lines
from rigc.verifier.image_files import contact_sheet, encode_animation, smooth_frame
from support.drawing import SIZE, scene, shared_renderer

COLORS = [(n * 20, 250 - n * 20, 77) for n in range(12)]
FRAMES = [Image.new("RGB", (40, 30), color) for color in COLORS]


def test_a_sheet_is_in_reading_order():
    sheet = contact_sheet(FRAMES, [""] * 12)
    assert sheet.size == (160, 90)
    assert [sheet.getpixel((40 * column + 20, 30 * row + 20)) for row in range(3) for column in range(4)] == COLORS


@pytest.mark.parametrize("kind", ["GIF", "WEBP"])
def test_an_animation_loops_and_keeps_its_length(kind):
    image = Image.open(io.BytesIO(encode_animation(FRAMES[:7], 1.0, kind)))
    shown = [(each.convert("RGB").getpixel((5, 5)), each.info["duration"]) for each in ImageSequence.Iterator(image)]
    assert (image.format, image.info["loop"], sum(duration for _, duration in shown)) == (kind, 0, 1000)
    assert np.abs(np.array([color for color, _ in shown]) - COLORS[:7]).max() <= (0 if kind == "GIF" else 5)


@pytest.mark.parametrize("samples", [1, 3])
def test_sampling_keeps_the_size_of_the_frame_and_of_its_lines(samples):
    line = Lines(np.array([[[-3, 0, 0], [3, 0, 0]]]), (1, 1, 1), (2, 2))
    frame = np.asarray(smooth_frame(shared_renderer(), scene(lines=(line,)), SIZE, samples))
    assert frame.shape == (*SIZE, 3)
    assert frame[:, 10, 0].sum() == 2 * 255
