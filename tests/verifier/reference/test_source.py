import copy
import subprocess
import sys

import numpy as np
import pytest

from rigc.verifier.reference.errors import SourceError
from support import rigs
from support.gltf_builder import pack_glb
from support.verifying import dressed_limb, source_of, surface_of


def test_the_reference_loads_neither_compiler_nor_runtime():
    script = "import sys, rigc.verifier.reference.posing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert "rigc.verifier.reference.source" in loaded
    assert [name for name in loaded if name.startswith(("rigc.compiler", "rigc.runtime", "rigc.formats.reader"))] == []


def test_a_gltf_with_files_reads_like_its_glb(tmp_path):
    gltf = dressed_limb()
    packed, loose = source_of(gltf), source_of(gltf.save(tmp_path / "a b.gltf"))
    assert loose.surfaces.images == packed.surfaces.images
    assert np.array_equal(surface_of(loose, 0, 0.3).positions, surface_of(packed, 0, 0.3).positions)


def test_only_the_chosen_scene_is_drawn():
    gltf = rigs.triangle()
    gltf.add("scenes", nodes=[gltf.node(mesh=0, in_scene=False)])
    assert [[draw.node for draw in source_of(gltf, scene=scene).draws] for scene in (None, 1)] == [[0], [1]]


def test_row_major_inverse_binds_are_read_that_way():
    gltf = rigs.limb()
    expected = surface_of(source_of(gltf), 0, 1.0).positions
    stored = gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])
    stored[:] = stored.transpose(0, 2, 1).copy()
    assert np.array_equal(surface_of(source_of(gltf), 0, 1.0).positions, expected)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda gltf: gltf.json["nodes"][1].update(children=[0]), "its own ancestor"),
        (lambda gltf: gltf.json["nodes"][2].update(children=[1]), "another parent"),
        (lambda gltf: gltf.json["skins"][0]["joints"].pop(), "a joint that its skin does not have"),
        (lambda gltf: gltf.use("ACME_warp", required=True), "ACME_warp"),
        (lambda gltf: gltf.attribute("POSITION").fill(np.nan), "not finite"),
    ],
)
def test_a_source_without_a_meaning_is_refused_with_its_cause(spoil, cause):
    spoil(gltf := rigs.limb())
    with pytest.raises(SourceError, match=cause):
        source_of(gltf)


def test_every_truncation_is_a_typed_error():
    data = rigs.triangle().glb()
    for length in range(0, len(data), 7):
        with pytest.raises(SourceError):
            source_of(data[:length])


def places(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(item, (*path, key))


@pytest.mark.parametrize("junk", [-1, 10**15, "text", {}, [[1]]])
def test_junk_anywhere_in_the_json_is_read_or_refused_but_never_crashes(junk):
    gltf, refused = dressed_limb(), 0
    for *path, last in [
        path for path in places(gltf.json) if not (path[0] in ("accessors", "bufferViews") and path[1:] > (1,))
    ]:
        holder = document = copy.deepcopy(gltf.json)
        for key in path:
            holder = holder[key]
        holder[last] = junk
        try:
            source_of(pack_glb(document, gltf.binary()))
        except SourceError:
            refused += 1
    assert refused > 30
