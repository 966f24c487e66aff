"""The renderer's life: accepted and refused frames, steady resources, device loss and disposal."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from rigc.formats.errors import OptionError, SetupError
from rigc.runtime.player import ModelSkeletonPlayer
from rigc.runtime.scene.objects import pose_objects
from rigc.runtime.scene.presentation import (
    Camera,
    DirectionalLight,
    Noise,
    Plane,
    PointLight,
    PresentationError,
    Shape,
)
from rigc.verifier.renderer.models import asset_of
from rigc.verifier.selftest_panel import BEND, SLIDE, panel_artifact
from support.drawing import SIZE, changed_pixels, live_gpu_objects, new_renderer, scene, shared_renderer

CAMERA = Camera((2, 3, 6), (0, 1, 0))
LIGHTS = (DirectionalLight((1, -2, -1)), PointLight((1, 3, 2), intensity=3))
FLOOR = Shape("floor", (Plane(),), casts_shadow=False)


@pytest.fixture(scope="module")
def player():
    return ModelSkeletonPlayer.create(panel_artifact(reflected=False))


@pytest.fixture
def renderer(player):
    shared_renderer().admit({"a": asset_of(player.model)})
    return shared_renderer()


def posed(player, clip=SLIDE, seconds=0.5, loop=False, **changes):
    (item,) = pose_objects(player.model, player.sample(clip, seconds, loop), "a")
    return scene(replace(item, **changes), camera=CAMERA, lights=LIGHTS, shapes=(FLOOR,))


def test_a_looping_clip_repeats_and_a_plain_one_holds_its_end(renderer, player):
    early, end = (renderer.render(posed(player, seconds=seconds), SIZE) for seconds in (0.25, 1))
    assert changed_pixels(early, end) > 100
    assert np.array_equal(renderer.render(posed(player, seconds=2.25, loop=True), SIZE), early)
    assert np.array_equal(renderer.render(posed(player, seconds=2.25), SIZE), end)


@pytest.mark.parametrize(
    ("palette", "code"),
    [
        (np.eye(3, 4)[None], "PALETTE_TOO_SHORT"),
        (None, "PALETTE_TOO_SHORT"),
        (np.full((2, 3, 4), np.nan), "NUMERIC_BUDGET"),
        (np.zeros((2, 4, 4)), "PRESENTATION_INVALID"),
    ],
)
def test_an_invalid_palette_leaves_the_last_frame(renderer, player, palette, code):
    good = posed(player)
    frame, counts = renderer.render(good, SIZE), renderer.resource_counts()
    with pytest.raises(PresentationError) as refusal:
        renderer.render(replace(posed(player, palette=palette), background=(1, 0, 0)), (32, 32))
    assert refusal.value.code == code
    assert renderer.presentation is good
    assert np.array_equal(renderer.read_frame(), frame)
    assert renderer.resource_counts() == counts


@pytest.mark.parametrize("cpu_skinning", [False, True])
def test_resource_counts_are_steady_over_twelve_poses(renderer, player, cpu_skinning):
    counts, frames = [], set()
    for step in range(12):
        shown = posed(player, (SLIDE, BEND)[step % 2], (step + 1) / 13, noise=Noise(0.2))
        frames.add(renderer.render(shown, SIZE, cpu_skinning=cpu_skinning).tobytes())
        counts.append((renderer.resource_counts(), live_gpu_objects(collect=not step)))
    assert len(frames) == 12
    assert counts == counts[:1] * 12


def test_what_a_frame_no_longer_needs_is_freed(renderer, player):
    renderer.render(posed(player), SIZE)
    counts = renderer.resource_counts()
    renderer.render(posed(player), (70, 50), cpu_skinning=True)
    assert renderer.resource_counts() != counts
    renderer.render(posed(player), SIZE)
    assert renderer.resource_counts() == counts


def test_several_views_equal_single_frames(renderer, player):
    shown, cameras = posed(player), [CAMERA, Camera((-4, 2, -4), (0, 1, 0))]
    frames = renderer.render_views(shown, cameras, (70, 50))
    assert [frame.shape for frame in frames] == [(50, 70, 3)] * 2
    for frame, camera in zip(frames, cameras, strict=True):
        assert np.array_equal(frame, renderer.render(replace(shown, camera=camera), (70, 50)))
    assert changed_pixels(*frames) > 100


def test_a_frame_that_runs_out_of_memory_keeps_the_last(renderer, player, monkeypatch):
    import wgpu

    frame, counts = renderer.render(posed(player), SIZE), renderer.resource_counts()

    def exhausted(**description):
        raise wgpu.GPUOutOfMemoryError("no room")

    monkeypatch.setattr(renderer.device, "create_texture", exhausted)
    with pytest.raises(SetupError, match="no room"):
        renderer.render(posed(player, noise=Noise(0.2)), (48, 48))
    assert renderer.resource_counts() == counts
    assert np.array_equal(renderer.read_frame(), frame)


def test_the_frame_is_identical_after_device_loss_and_nothing_outlives_disposal(player):
    before = live_gpu_objects()
    with new_renderer(shadow_size=256) as renderer:
        renderer.admit({"a": asset_of(player.model)})
        shown = posed(player, noise=Noise(0.2))
        frame, counts, alive = renderer.render(shown, SIZE), renderer.resource_counts(), live_gpu_objects()
        lost = renderer.device
        lost.destroy()
        assert renderer.read_frame() is None
        assert np.array_equal(renderer.render(shown, SIZE), frame)
        assert renderer.device is not lost
        del lost
        assert (renderer.resource_counts(), live_gpu_objects()) == (counts, alive)
    assert not renderer.resource_counts()
    assert live_gpu_objects() == before
    renderer.close()
    with pytest.raises(OptionError, match="closed"):
        renderer.render(shown, SIZE)


@pytest.mark.parametrize("size", [(0, 10), (10, 8193)])
def test_an_impossible_size_is_refused(renderer, player, size):
    with pytest.raises(OptionError, match="1 to 8192"):
        renderer.render(posed(player), size)


def test_shapes_alone_load_no_mesh_or_artifact_code_and_print_nothing(renderer):
    program = """
import sys
from rigc.runtime.scene.presentation import Camera, Presentation, Shape, Sphere
from rigc.verifier.renderer import Renderer
ball = Shape("ball", (Sphere((0, 0, 0), 1),))
with Renderer() as renderer:
    frame = renderer.render(Presentation(Camera((0, 0, 9), (0, 0, 0)), shapes=(ball,)), (16, 16))
assert (frame[8, 8] != frame[0, 0]).all()
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    loaded = {name.rpartition(".")[2] for name in done.stdout.split() if name.startswith("rigc.")}
    assert "shapes" in loaded
    assert not loaded & {"model", "reader", "compiler", "player", "skinning", "meshes", "catalog", "assets", "objects"}
