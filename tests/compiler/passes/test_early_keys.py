import numpy as np
import pytest

import rigc
from support import rigs
from support.gltf_builder import Track, turn
from support.mending import mended
from support.references import cloud_distance, three_poses_many

CODE = "ACCESSOR_ANIMATION_INPUT_NEGATIVE"
SECONDS = [0, 0.01, 0.2, 0.49, 0.8]
TIMELINES = [[-0.3, 0.5, 1], [-2, -1, 1], [-1, 0, 1]]


def early_limb(kind, times):
    """Every path has a track that starts early, in a clip that comes before one that does not."""
    gltf, random = rigs.limb(3, morph=True), np.random.default_rng(len(kind))

    def track(node, path, values):
        values = np.array(values, float).reshape(3, -1)
        if kind == "CUBICSPLINE":
            values = np.stack([random.normal(0, 0.4, values.shape), values, random.normal(0, 0.4, values.shape)], 1)
        return Track(node, path, times, values, kind)

    gltf.clip(
        "early",
        track(1, "rotation", [turn("z", -50), turn([1, 2, 0], 80), turn("x", 10)]),
        Track(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]),
        track(2, "rotation", [turn("y", 0), turn("x", 300), turn("x", 250)]),
        track(1, "translation", [[1, 1, 0], [0, 2, 0], [0, 1, 1]]),
        track(2, "scale", [[1, 1, 1], [2, 1, 1], [1, 3, 1]]),
        track(3, "weights", [1, 0, 0.5]),
    )
    gltf.json["animations"].reverse()
    return gltf


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("early"), []
    for kind in ("LINEAR", "STEP", "CUBICSPLINE"):
        cases += [(kind, number) for number in range(len(TIMELINES))]
    paths = [early_limb(kind, TIMELINES[number]).save(folder / f"{kind}{number}.glb") for kind, number in cases]
    samples = [(clip, seconds) for clip in range(2) for seconds in SECONDS]
    return dict(zip(cases, three_poses_many([(path, samples) for path in paths]), strict=True))


@pytest.mark.parametrize("timeline", range(len(TIMELINES)))
@pytest.mark.parametrize("kind", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_from_zero_on_it_poses_as_in_three_js(three, kind, timeline):
    model = mended(early_limb(kind, TIMELINES[timeline]), CODE)
    assert (model.clips.times.min(), model.clips.records[0].duration) == (0, 1)
    player, expected = rigc.ModelSkeletonPlayer(model), three[kind, timeline]
    for (clip, seconds), positions in zip(expected.samples, expected.positions, strict=True):
        assert cloud_distance(player.sample(clip, seconds).positions(), positions) < 2e-5


@pytest.mark.parametrize(
    ("times", "values", "kind", "expected"),
    [
        ([-2, -1], [1, 2], "LINEAR", 2),
        ([-2, -1], [[9, 1, 9], [9, 2, 9]], "CUBICSPLINE", 2),
        ([-1, -1, 1], [7, 1, 3], "LINEAR", 2),
        ([-1, 0, 0, 1], [7, 2, 3, 4], "STEP", 2),
    ],
)
def test_tracks_that_end_before_zero_or_repeat_a_time(times, values, kind, expected):
    gltf = rigs.triangle()
    gltf.clip("early", Track(0, "translation", times, np.multiply.outer(values, [1, 0, 0]), kind))
    assert rigc.ModelSkeletonPlayer(mended(gltf, CODE)).sample(0, 0).translations[0, 0] == pytest.approx(expected)


def test_a_tolerance_takes_the_cut_tracks():
    assert mended(early_limb("CUBICSPLINE", TIMELINES[0]), CODE, tolerance="1mm").provenance.accuracy.measured > 0
