"""`engine_bytes` in closed form, and as a budget. web/tests/browser/test_uploads.py holds it to three.js."""

import struct

import msgspec
import pytest

import rigc
from support import golden, rigs
from support.compiling import artifact_of
from support.project import graded, workspace

here = pytest.fixture(workspace)

TRIANGLE = 3 * (12 + 12) + 3 * 2


def with_ktx2(levels):
    gltf = rigs.triangle()
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 16, 8, 0, 0, 1, levels, 0)
    image = gltf.image(header.ljust(80 + 24 * levels, b"\0"), "image/ktx2")
    texture = gltf.add("textures", extensions={"KHR_texture_basisu": {"source": image}})
    gltf.use("KHR_texture_basisu")
    gltf.json["meshes"][0]["primitives"][0]["material"] = gltf.material(texture=texture)
    return gltf


@pytest.mark.parametrize(("levels", "blocks"), [(1, 8), (5, 8 + 2 + 1 + 1 + 1)])
def test_ktx2_counts_the_blocks_of_its_own_levels(levels, blocks):
    assert artifact_of(with_ktx2(levels)).census.engine_bytes == TRIANGLE + 16 * blocks


def test_a_released_artifact_has_the_count_and_a_released_manifest_opens_without_it():
    built = golden.FOLDER / "builds" / "built"
    for entry in rigc.read_manifest(built).assets:
        if entry.artifact:
            census = rigc.read_artifact(built / entry.artifact).census
            assert census.engine_bytes > 0
            assert entry.census == msgspec.structs.replace(census, engine_bytes=None)


@pytest.mark.parametrize("table", ["budget", "folder_budget"])
def test_it_is_a_budget_also_for_a_cached_build(here, table):
    here.configure(f"[{table}]\nengine_bytes = {TRIANGLE}")
    here.build({"a.glb": rigs.triangle()})
    here.configure(f"[{table}]\nengine_bytes = {TRIANGLE - 1}")
    for command in (["compile"], ["validate", "out"], ["validate", "models"]):
        assert {code for _, code in graded(here.json(*command, status=1))} == {"BUDGET_ENGINE_BYTES"}
