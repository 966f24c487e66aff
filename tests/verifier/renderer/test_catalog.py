from itertools import count

import numpy as np
import pytest

from rigc.formats.errors import SetupError
from rigc.formats.limits import PORTABLE, WIDE
from rigc.runtime.scene.presentation import PresentationError
from rigc.verifier.renderer.catalog import catalog_bytes
from rigc.verifier.renderer.models import asset_of
from rigc.verifier.renderer.resources import Cancelled
from support import outside, rigs
from support.compiling import artifact_of
from support.drawing import (
    IDENTITY,
    SIZE,
    asset,
    keep_owners_alive,
    live_gpu_objects,
    moved,
    scene,
    shared_renderer,
    shown,
    square,
    unlit,
)
from support.gltf_builder import encode_image

PICTURE = encode_image(np.full((4, 8, 4), 200, np.uint8))
MORPH = np.ones((1, 4, 3))
FULL = asset(
    square(0, skinned=True, colors=np.ones((4, 4)), morph_positions=MORPH),
    materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    textures=[{"source": 0}],
    images=[PICTURE],
)
RED = asset(square(0), materials=[unlit((1, 0, 0, 1))])
SQUARE_BYTES = 2 * (4 * 48 + 6 * 4)
FULL_BYTES = SQUARE_BYTES + 4 * (32 + 24 + 48) + 112 + 2 * 256 + 4 * (32 + 8 + 2 + 1) + 262_144
RED_BYTES = SQUARE_BYTES + 112 + 2 * 256


@pytest.fixture
def renderer(monkeypatch):
    renderer = shared_renderer()
    renderer.admit({})
    monkeypatch.setattr(renderer, "profile", PORTABLE)
    yield renderer
    renderer.admit({})


def test_the_count_is_what_is_allocated(renderer):
    empty = renderer.resource_counts()["bytes"]
    renderer.admit({"a": FULL})
    assert renderer.catalog_bytes == FULL_BYTES
    # An object's record and morphed vertices come with its frame. One white texel fills the empty texture slots.
    assert renderer.resource_counts()["bytes"] - empty == FULL_BYTES - 112 - 4 * 48 + 4


def test_only_a_skinned_catalog_has_a_palette_buffer():
    assert catalog_bytes({"a": RED}, PORTABLE) == RED_BYTES
    assert catalog_bytes({"a": FULL, "b": FULL}, WIDE) == 2 * (FULL_BYTES - 262_144) + 65_536 * 64


@pytest.mark.parametrize("source", [rigs.triangle, rigs.crate, lambda: rigs.limb(3, normal_map=True, morph=True)])
def test_the_count_agrees_with_the_census(source):
    artifact = artifact_of(source())
    assert catalog_bytes({"a": asset_of(artifact.model)}, PORTABLE) == artifact.census.gpu_bytes


@pytest.mark.parametrize("name", outside.corpus_files()[::4])
def test_the_count_agrees_with_the_census_of_real_models(corpus, name):
    artifact = artifact_of(corpus / name, fit=True)
    assert catalog_bytes({"a": asset_of(artifact.model)}, PORTABLE) == artifact.census.gpu_bytes


def test_accepted_plus_candidate_must_fit(renderer):
    renderer.profile = PORTABLE._replace(gpu_bytes=RED_BYTES + FULL_BYTES - 1)
    renderer.admit({"a": RED})
    with pytest.raises(PresentationError, match=r"GPU_BUDGET.*'big' \(1,644\), the accepted catalog \(1,056\)"):
        renderer.admit({"big": FULL})
    assert renderer.catalog_bytes == RED_BYTES
    renderer.profile = PORTABLE._replace(gpu_bytes=RED_BYTES + FULL_BYTES)
    renderer.admit({"big": FULL})
    assert renderer.catalog_bytes == FULL_BYTES


def test_further_instances_count_in_the_budget(renderer):
    renderer.profile = PORTABLE._replace(gpu_bytes=FULL_BYTES + 112 + 4 * 48)
    renderer.admit({"a": FULL})
    objects = [shown(palette=[IDENTITY] * 2, name=name) for name in "xyz"]
    renderer.render(scene(*objects[:2]), SIZE)
    with pytest.raises(PresentationError, match="GPU_BUDGET"):
        renderer.render(scene(*objects), SIZE)


def test_a_hundred_instances_share_their_geometry(renderer):
    renderer.admit({"a": asset(square(skinned=True))})
    crowd = [shown(palette=[moved(n / 100)] * 2, name=str(n)) for n in range(100)]
    renderer.render(scene(crowd[0]), SIZE)
    one = renderer.resource_counts()
    renderer.render(scene(*crowd), SIZE)
    assert renderer.stats.drawn == 100
    assert renderer.resource_counts() - one == {"bytes": 99 * 112}


def test_equal_images_are_uploaded_once(renderer):
    renderer.admit({"a": FULL})
    textures = renderer.resource_counts()["texture"]
    renderer.admit({"a": FULL, "b": FULL})
    assert renderer.resource_counts()["texture"] == textures


def test_a_replaced_catalog_is_freed(renderer):
    renderer.admit({"a": RED})
    before = renderer.resource_counts(), live_gpu_objects()
    renderer.admit({"a": FULL})
    renderer.admit({"a": RED})
    assert (renderer.resource_counts(), live_gpu_objects()) == before


@pytest.mark.parametrize("ending", ["out of memory", "interrupt", "cancelled"])
def test_an_allocation_that_ends_at_any_step_leaks_nothing(renderer, monkeypatch, ending):
    import wgpu

    renderer.admit({"a": RED})
    frame = renderer.render(scene(shown()), SIZE)
    before = renderer.resource_counts(), live_gpu_objects()
    keep_owners_alive(monkeypatch)
    steps_left = 0

    def is_the_step():
        nonlocal steps_left
        steps_left -= 1
        return steps_left == -1

    def failing(create):
        def create_or_fail(*arguments, **description):
            if is_the_step():
                raise wgpu.GPUOutOfMemoryError("no room") if ending == "out of memory" else KeyboardInterrupt
            return create(*arguments, **description)

        return create_or_fail

    def admitted():
        with monkeypatch.context() as patch:
            if ending != "cancelled":
                for name in ("create_buffer", "create_texture", "create_sampler", "create_bind_group"):
                    patch.setattr(renderer.device, name, failing(getattr(renderer.device, name)))
                for name in ("write_buffer", "write_texture"):
                    patch.setattr(renderer.device.queue, name, failing(getattr(renderer.device.queue, name)))
            try:
                renderer.admit({"a": FULL}, cancelled=is_the_step if ending == "cancelled" else None)
            except {"out of memory": SetupError, "interrupt": KeyboardInterrupt, "cancelled": Cancelled}[ending]:
                return False
        return True

    for step in count():
        steps_left = step
        if admitted():
            break
        assert renderer.resource_counts() == before[0]
        assert live_gpu_objects(collect=False) == before[1] or live_gpu_objects() == before[1]
        assert np.array_equal(renderer.render(scene(shown()), SIZE), frame)
    # Ten buffers, two textures, two samplers and three bind groups; then nine buffer writes and five mip levels.
    assert step == (17 if ending == "cancelled" else 31)
    assert renderer.catalog_bytes == FULL_BYTES
