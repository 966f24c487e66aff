import numpy as np
import pytest

from rigc.runtime.scene.presentation import DirectionalLight, Lines, Plane, Shape, Sphere
from rigc.verifier.renderer.pipelines import PIPELINE_NAMES, Pipelines
from support.drawing import (
    IDENTITY,
    SIZE,
    asset,
    keep_owners_alive,
    live_gpu_objects,
    moved,
    pixel,
    scene,
    shared_renderer,
    shown,
    square,
    unlit,
)

FACING_AWAY = moved(scale=(-1, 1, -1))
# A wall 1 m behind the square, lit from the left at 45 degrees: the square's shadow covers x from 0 to 2.
WALL = Shape("wall", (Plane((0, 0, -1), (0, 0, 1)),), casts_shadow=False)
SIDE_LIGHT = DirectionalLight((1, 0, -1))


def test_there_are_seventeen():
    assert len(set(PIPELINE_NAMES)) == 17
    assert shared_renderer().resource_counts()["render_pipeline"] == 17


def draw_square(name, transform, alpha=0.5, **fields):
    skinned = "rigid" not in name
    material = unlit(
        (1, 0, 0, alpha), doubleSided="double" in name, alphaMode="BLEND" if "blended" in name else "OPAQUE"
    )
    renderer = shared_renderer()
    renderer.admit({"a": asset(square(0, skinned=skinned), materials=[material])})
    item = shown(palette=[transform] * 2) if skinned else shown(transform=transform)
    frame = renderer.render(scene(item, background=(0, 0, 1), **fields), SIZE, cpu_skinning="cpu" in name)
    assert name in renderer.stats.pipelines
    return frame


@pytest.mark.parametrize("name", [name for name in PIPELINE_NAMES if name.startswith("color") and "sdf" not in name])
def test_mesh_colour(name):
    expected = pytest.approx([127.5, 0, 127.5], abs=1) if "blended" in name else [255, 0, 0]
    front = draw_square(name, moved(x=0.5))
    assert (pixel(front, 1.25, 0), pixel(front, -0.75, 0)) == (expected, [0, 0, 255])
    assert pixel(draw_square(name, FACING_AWAY), 0, 0) == (expected if "double" in name else [0, 0, 255])


@pytest.mark.parametrize("name", [name for name in PIPELINE_NAMES if name.startswith("shadow") and "sdf" not in name])
def test_mesh_shadow(name):
    def shadow_falls(transform):
        frame = draw_square(name, transform, shapes=(WALL,), lights=(SIDE_LIGHT,))
        return pixel(frame, 1.5, 0.5)[0] < pixel(frame, 1.5, -1.5)[0] - 30

    assert shadow_falls(IDENTITY)
    assert not shadow_falls(moved(y=1.8))
    assert shadow_falls(FACING_AWAY) == ("double" in name)


def test_shape_colour_and_shadow():
    ball = Shape("ball", (Sphere((0, 0, 0), 0.5),), color=(0, 0, 0), emission=(0, 0.5, 0))
    frame = shared_renderer().render(scene(shapes=(WALL, ball), lights=(SIDE_LIGHT,)), SIZE)
    assert shared_renderer().stats.pipelines == {"color-sdf", "shadow-sdf"}
    red, green, _ = pixel(frame, 0, 0)
    assert green > 180 > 80 > red
    assert pixel(frame, 1, 0)[0] < pixel(frame, -1, 0)[0] - 30


def test_lines_are_as_wide_as_asked_and_lie_over_everything():
    behind_the_wall = Lines(np.array([[[-1, 0, -5], [1, 0, -5]]]), (1, 0, 0), (4, 4))
    frame = shared_renderer().render(scene(shapes=(WALL,), lines=(behind_the_wall,)), SIZE)
    assert "lines" in shared_renderer().stats.pipelines
    rows, columns = np.nonzero((frame == (255, 0, 0)).all(axis=2))
    assert (rows.min(), rows.max(), columns.min(), columns.max(), len(rows)) == (30, 33, 14, 49, 4 * 36)


@pytest.mark.parametrize("failing", [0, 8, 16])
def test_a_failing_pipeline_leaves_none(monkeypatch, failing):
    import wgpu

    device = shared_renderer().device
    create, before = device.create_render_pipeline, live_gpu_objects()

    def create_but_one(**description):
        if description["label"] == PIPELINE_NAMES[failing]:
            description["vertex"]["entry_point"] = "absent"
        return create(**description)

    keep_owners_alive(monkeypatch)
    monkeypatch.setattr(device, "create_render_pipeline", create_but_one)
    with pytest.raises(wgpu.GPUValidationError, match="absent"):
        Pipelines(device)
    assert live_gpu_objects() == before
