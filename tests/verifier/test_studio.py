from dataclasses import replace

import numpy as np
import pytest

from rigc.formats.reader import read_artifact
from rigc.runtime.errors import PoseError
from rigc.runtime.player import ModelSkeletonPlayer
from rigc.verifier.look import Look
from rigc.verifier.selftest_panel import SLIDE, panel_artifact
from rigc.verifier.studio import Studio
from support import rigs, shapes
from support.compiling import compiled
from support.drawing import changed_pixels, shared_renderer

BARE = Look((96, 64), ground=False, background=(0, 0, 0), samples=1)


@pytest.fixture(scope="module")
def panel():
    return read_artifact(panel_artifact(reflected=False)).model


def frames(model, look, clip=None, times=(0,)):
    return [np.asarray(frame) for frame in Studio(shared_renderer(), model).frames(look, clip, times)]


@pytest.mark.parametrize("spin", [False, True])
def test_every_pose_stays_inside_the_frame(panel, spin):
    covered = np.any(frames(panel, replace(BARE, spin=spin), SLIDE, [0, 0.3, 0.6, 1]), axis=(0, 3))
    rows, columns = np.nonzero(covered)
    assert 2 <= rows.min() < 12 < 52 < rows.max() <= 61
    assert 2 <= columns.min() < columns.max() <= 93


@pytest.mark.parametrize(
    "change",
    [{"bones": True}, {"bounds": True}, {"weights": "upper"}, {"noise": "bind"}, {"ground": True}, {"azimuth": 60}],
    ids=str,
)
def test_each_option_shows(panel, change):
    assert changed_pixels(*frames(panel, BARE), *frames(panel, replace(BARE, **change)), 10) > 30


def test_the_floor_has_a_shadow(panel):
    (frame,) = frames(panel, Look((96, 96)))
    grey = np.ptp(frame, axis=2) < 25
    assert (grey & (frame[..., 1] > 140) & (frame[..., 1] < 190)).sum() > 100


def test_an_instant_that_the_portable_profile_refuses_is_drawn(panel):
    scales = np.array([(1, 1, 1), (0, 0, 0)], np.float32)
    shrinking = replace(panel, clips=replace(panel.clips, paths=np.array([2, 1], np.int32), scales=scales))
    with pytest.raises(PoseError):
        ModelSkeletonPlayer(shrinking).sample(0, 1)
    assert frames(shrinking, BARE, 0, [1])[0].any()


def test_one_stray_pose_among_many_is_in_view(panel):
    times = [0.001 * index for index in range(70)]
    times[1] = 1
    look = replace(BARE, size=(48, 32))
    assert changed_pixels(frames(panel, look, SLIDE, times)[1], frames(panel, look, SLIDE, [0, 1])[1], 10) <= 4


@pytest.mark.parametrize("scale", [1 / 64, 64])
def test_noise_is_of_one_size_whatever_the_units_of_a_rigid_mesh(scale):
    def crate(scale):
        gltf = rigs.crate(clip=False, morph=False, positions=shapes.box()["positions"] / scale)
        gltf.json["nodes"][1]["scale"] = [scale] * 3
        return frames(read_artifact(compiled(gltf).artifact).model, replace(BARE, noise="bind"))[0]

    assert changed_pixels(crate(1), crate(scale), 2) <= 4
