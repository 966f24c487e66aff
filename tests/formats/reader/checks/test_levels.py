import hashlib

import numpy as np
import pytest

import rigc
from support.compiling import compiled
from support.forgery import Forgery
from support.levels import arm

PLAIN = compiled(arm()).artifact  # One primitive, with 153 vertices and 256 triangles.


def bits(value):
    return int(np.float32(value).view(np.uint32))


WORDS = [2, bits(0.25), bits(0.5), 2, 1, 0, 1, 2, 2, 1, 152, 5, 6, 7]


def forged(content, *, codec=0, listed=True, digest=None):
    data = content if isinstance(content, bytes) else np.array(content, "<u4").tobytes()
    forgery = Forgery(PLAIN)
    forgery.unknown.append(("LODS", codec, 0, data))
    if listed:
        forgery.meta["optional_sections"] = {"LODS": digest or hashlib.sha256(data).hexdigest()}
    return forgery.sealed()


def changed(at, value):
    return [*WORDS[:at], value, *WORDS[at + 1 :]]


def test_levels_are_read_as_the_format_lays_them_out():
    model = rigc.read_artifact(forged(WORDS)).model
    found = [(level.error, level.triangles_of(0).tolist()) for level in model.geometry.levels]
    assert found == [(0.25, [[0, 1, 2], [2, 1, 152]]), (0.5, [[5, 6, 7]])]
    assert model.optional_sections == {}


@pytest.mark.parametrize("options", [{"listed": False}, {"codec": 99}])
def test_a_section_that_is_unlisted_or_in_a_later_codec_is_skipped(options):
    assert rigc.read_artifact(forged(WORDS, **options)).model.geometry.levels == ()


@pytest.mark.parametrize(
    ("content", "code"),
    [
        pytest.param(b"", "ARTIFACT_MALFORMED", id="empty"),
        pytest.param(b"\1\0\0\0\0", "ARTIFACT_MALFORMED", id="no whole words"),
        pytest.param([1] * 7000, "ARTIFACT_MALFORMED", id="larger than any can be"),
        pytest.param([0], "ARTIFACT_MALFORMED", id="no level"),
        pytest.param(changed(0, 2**32 - 1), "ARTIFACT_MALFORMED", id="too many levels"),
        pytest.param(WORDS[:4], "ARTIFACT_MALFORMED", id="cut in the tables"),
        pytest.param(WORDS[:-1], "ARTIFACT_MALFORMED", id="cut in the triangles"),
        pytest.param([*WORDS, 0, 1, 2], "ARTIFACT_MALFORMED", id="a triangle over"),
        pytest.param(changed(2, bits(np.nan)), "ACCESSOR_INVALID_FLOAT", id="NaN"),
        pytest.param(changed(1, bits(-1)), "ARTIFACT_MALFORMED", id="negative error"),
        pytest.param(changed(2, bits(0.1)), "ARTIFACT_MALFORMED", id="falling error"),
        pytest.param(changed(4, 0)[:-3], "ARTIFACT_MALFORMED", id="an empty primitive"),
        pytest.param(changed(3, 2**31), "ARTIFACT_MALFORMED", id="more than the primitive"),
        pytest.param([*changed(4, 2), 0, 1, 2], "ARTIFACT_MALFORMED", id="no fewer"),
        pytest.param(changed(10, 153), "ARTIFACT_INDEX", id="past the vertices"),
    ],
)
def test_a_faulty_section_is_refused(content, code):
    with pytest.raises(rigc.ArtifactError) as refusal:
        rigc.read_artifact(forged(content))
    assert refusal.value.code == code


def test_a_section_that_is_not_the_listed_one_is_refused():
    with pytest.raises(rigc.ArtifactError) as refusal:
        rigc.read_artifact(forged(WORDS, digest="0" * 64))
    assert refusal.value.code == "ARTIFACT_CONTENT_ID"
