import numpy as np
import pytest
from PIL import Image

from rigc.verifier.renderer import pipelines
from rigc.verifier.selftest import CASES, run_selftest
from support import outside
from support.drawing import changed_pixels, new_renderer

FRAMES = outside.ROOT / "golden" / "frames"
SHADOW_CASES = {"directional-shadow", "point-shadow", "two-instances-shadows"}


@pytest.fixture(scope="module")
def on_lavapipe():
    with new_renderer() as renderer:
        if "llvmpipe" not in renderer.adapter:
            outside.unavailable(f"exact frames belong to lavapipe, not to {renderer.adapter}")
        return list(run_selftest(renderer))


def test_all_nine_pairs_are_identical_on_lavapipe(on_lavapipe):
    assert [(pair.max_error, pair.fault) for pair in on_lavapipe] == [(0, None)] * 9
    assert all(np.array_equal(pair.skinned, pair.reference) for pair in on_lavapipe)
    assert len({pair.skinned.tobytes() for pair in on_lavapipe}) == 9


def test_each_kind_of_shadow_has_a_control_that_differs(on_lavapipe):
    assert {pair.name for pair in on_lavapipe if (pair.control or 0) > 1000} == SHADOW_CASES


def test_the_golden_frames_are_current(on_lavapipe):
    """Regenerate them with `rigc selftest -o golden/frames`. Another Mesa may round a level or an edge otherwise."""
    frames = {
        f"{pair.name}.{side}.png": getattr(pair, side) for pair in on_lavapipe for side in ("skinned", "reference")
    }
    assert {path.name for path in FRAMES.glob("*.png")} == set(frames)
    for name, frame in frames.items():
        assert changed_pixels(frame, np.asarray(Image.open(FRAMES / name)), 2) <= 64, name


@pytest.mark.parametrize(
    ("module", "sound", "broken", "failing"),
    [
        pytest.param(
            "mesh_shadow",
            "moved(skinned(instance, influences)",
            "moved(placement(instance)",
            SHADOW_CASES,
            id="shadows",
        ),
        pytest.param(
            "mesh_color",
            "cofactors * normal",
            "mat3x3f(x, y, z) * normal",
            {"rotation", "reflected-rotation", "two-instances", "two-instances-shadows"},
            id="normals",
        ),
        pytest.param(
            "mesh_color",
            "+ u32(instance.emission.w)",
            "",
            {"two-instances", "two-instances-shadows"},
            id="palette offset",
        ),
    ],
)
def test_a_broken_shader_fails_the_pairs_that_it_touches(monkeypatch, module, sound, broken, failing):
    source = pipelines.shader_source
    assert sound in source(module)
    monkeypatch.setattr(
        pipelines, "shader_source", lambda name: source(name).replace(sound, broken) if name == module else source(name)
    )
    with new_renderer() as renderer:
        pairs = list(run_selftest(renderer))
    assert len(pairs) == len(CASES)
    assert {pair.name for pair in pairs if pair.fault} == failing
    assert all(pair.outliers >= 200 for pair in pairs if pair.fault and module == "mesh_shadow")
