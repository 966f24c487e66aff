"""`engine_bytes` against what three.js allocates in WebGL."""

import numpy as np
import pytest

import rigc
from support import golden, rigs, shapes
from support.compiling import compiled
from support.uploads import upload_counter


@pytest.fixture(scope="module")
def uploads(tmp_path_factory):
    with upload_counter(tmp_path_factory.mktemp("uploads")) as count:
        yield count


def dressed():
    """One image in three uploads, one that three.js never draws, tiled UVs, and a morph with normals."""
    tube = shapes.tube(2, 0.25, 30, 20)
    targets = [{"POSITION": tube["NORMAL"] * 0.1, "NORMAL": tube["NORMAL"] * 0.1}]
    colors = np.linspace(0, 1, 4 * len(tube["positions"])).reshape(-1, 4)
    gltf = rigs.limb(
        rings=30, sides=20, normal_map=True, targets=targets, COLOR_0=colors, TEXCOORD_1=tube["TEXCOORD_0"] * 3
    )
    crisp = gltf.add("textures", source=0, sampler=gltf.add("samplers", minFilter=9728))
    unseen = {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": gltf.texture(np.ones((64, 64, 3)))}}}
    gltf.json["materials"][0] |= {
        "occlusionTexture": {"index": 0},
        "emissiveTexture": {"index": crisp},
        "extensions": unseen,
    }
    return gltf


@pytest.mark.parametrize("tolerance", [None, "0.001%", "0.05%"])
@pytest.mark.parametrize("model", [dressed, golden.puppet, lambda: rigs.chain(257, clip=False)])
def test_engine_bytes_are_what_is_uploaded(uploads, model, tolerance):
    result = compiled(model(), tolerance=tolerance, profile="wide")
    counts = uploads("rig", result.artifact)
    assert result.census.engine_bytes == counts["buffers"] + counts["textures"]


def test_each_level_is_drawn_with_its_own_triangles_from_one_upload(uploads):
    result = compiled(rigs.limb(rings=30, sides=20, morph=True), lods=("0.5%", "3%"))
    geometry = rigc.read_artifact(result.artifact).model.geometry
    assert len(geometry.levels) == 2
    for level, stored in enumerate((geometry, *geometry.levels)):
        counts = uploads("rig", result.artifact, level)
        assert counts["draws"] == [len(stored.triangles)]
        assert result.census.engine_bytes == counts["buffers"] + counts["textures"]
