from dataclasses import replace

import msgspec
import numpy as np
import pytest

import rigc
from rigc.formats.model import Level
from rigc.jobs.verify.options import as_asked
from support import shapes
from support.compiling import model_of
from support.drawing import shared_renderer
from support.gltf_builder import Gltf
from support.levels import arm, ball, gap_between, player_of, prop, surface_of
from support.texturing import painting, shown
from support.verifying import errors, verdict_of


def with_level(model, **changes):
    (level,) = model.geometry.levels
    return replace(model, geometry=replace(model.geometry, levels=(replace(level, **changes),)))


def with_triangles(model, triangles):
    return with_level(model, triangles=triangles, triangle_counts=np.int32([len(triangles)]))


@pytest.mark.parametrize("tolerance", [None, "1mm"])
def test_a_simplified_mesh_and_its_level_pass_with_the_distances_that_they_have(tolerance):
    source, options = arm(normal_map=True, morph=True), {"simplify": "2cm", "lods": ("10cm",), "tolerance": tolerance}
    full, player = player_of(source), player_of(source, **options)
    verdict = verdict_of(source, player.model)
    assert verdict.findings == ()
    for level, figures in enumerate(verdict.details["levels"]):
        gap = gap_between(surface_of(full, 0, 1), surface_of(player.at_level(level), 0, 1))
        assert 0.9 * gap <= figures["distance"] <= 1.1 * figures["declared"] + 0.001
    assert level == 1


def test_a_level_that_holds_only_at_rest_fails():
    straight = arm(clip=False)
    straight.json["nodes"][-1].pop("skin")
    ends = model_of(straight, lods=("2cm",), fit=True)
    model = model_of(arm(), lods=("2cm",))
    assert np.array_equal(ends.geometry.positions, model.geometry.positions)
    (finding,) = verdict_of(arm(), with_triangles(model, ends.geometry.levels[0].triangles)).findings
    assert finding.code == "VERIFY_SURFACE"
    assert "level 1" in finding.message
    assert "'bend'" in finding.message


def test_a_hole_a_bridge_and_a_turned_level_fail():
    source = prop(ball(13, 18))
    model = model_of(source, lods=("8cm",))
    triangles = model.geometry.levels[0].triangles
    heights = model.geometry.positions[triangles, 1]
    bridge = [[*triangles[heights.argmax() // 3][:2], triangles[heights.argmin() // 3][0]]]
    assert errors(verdict_of(source, with_triangles(model, triangles[heights.min(axis=1) < 0.5]))) == {"VERIFY_SURFACE"}
    assert "VERIFY_SURFACE" in errors(verdict_of(source, with_triangles(model, np.vstack([triangles, bridge]))))
    assert errors(verdict_of(source, with_triangles(model, triangles[:, ::-1]))) == {"VERIFY_WINDING"}


def test_a_simplified_mesh_is_held_to_its_record_and_to_the_sources_vertices():
    model = model_of(arm(), simplify="3cm")
    modest = msgspec.structs.replace(model.provenance.simplified, error=0.8 * model.provenance.simplified.error)
    understated = replace(model, provenance=msgspec.structs.replace(model.provenance, simplified=modest))
    assert errors(verdict_of(arm(), understated)) == {"VERIFY_SURFACE"}
    moved = replace(model, geometry=replace(model.geometry, positions=model.geometry.positions + np.float32(0.001)))
    assert errors(verdict_of(arm(), moved)) == {"VERIFY_POSITION"}


def test_a_level_with_the_wrong_uvs_fails_in_its_frames():
    source = prop(shapes.box() | {"indices": np.tile(shapes.box()["indices"], (2, 1))}, textured=True)
    model = model_of(source)
    triangles = np.unique(np.sort(model.geometry.triangles, axis=1), axis=0, return_index=True)[1]
    right = model.geometry.triangles[triangles]
    positions = model.geometry.positions
    wrong = (positions[:, None] == positions).all(axis=2).argmax(axis=1)[right].astype(np.uint32)
    model = replace(model, geometry=replace(model.geometry, levels=(Level(0.02, [12], right),)))
    passed, failed = (
        verdict_of(source, with_triangles(model, each), renderer=shared_renderer()) for each in (right, wrong)
    )
    assert (errors(passed), passed.details["levels"][0]["frames"]) == (set(), 4)
    assert "VERIFY_LEVEL_FRAME" in errors(failed)
    assert set(failed.images) == {"reference", "result", "difference"}


def test_the_frames_of_a_slender_model_are_held_to_its_own_pixels():
    box = shapes.box()
    source = prop(box | {"positions": box["positions"] * (0.04, 1, 0.04)}, textured=True)
    model = model_of(source)
    right, positions = model.geometry.triangles, model.geometry.positions
    wrong = (positions[:, None] == positions).all(axis=2).argmax(axis=1)[right].astype(np.uint32)
    model = replace(model, geometry=replace(model.geometry, levels=(Level(0.004, [12], right),)))
    passed, failed = (
        verdict_of(source, with_triangles(model, each), renderer=shared_renderer()) for each in (right, wrong)
    )
    assert errors(passed) == set()
    assert "VERIFY_LEVEL_FRAME" in errors(failed)


def notched_island():
    """A painted sheet with a notch in its top edge. The image is noise without green there, and unsampled."""
    sheet = shapes.sheet(2, 3)
    sheet["positions"][4, 1], sheet["TEXCOORD_0"][4, 1] = 0.7, 0.3
    pixels = painting(128)
    rows, columns = np.mgrid[:128, :128]
    notch = (rows > 5) & (rows < 0.6 * (64 - np.abs(columns - 64)) - 8)
    pixels[notch] = np.random.default_rng(0).integers(2, size=(notch.sum(), 3)) * (255, 0, 255)
    gltf = Gltf()
    texture = {"baseColorTexture": {"index": gltf.texture(pixels)}}
    gltf.node(mesh=gltf.mesh(gltf.primitive(**sheet, material=gltf.add("materials", pbrMetallicRoughness=texture))))
    return gltf


@pytest.mark.parametrize("fewer", [{"simplify": "0.4m"}, {"lods": ("0.4m",)}])
def test_an_image_is_held_to_the_sources_triangles_where_fewer_reach_into_filled_texels(fewer):
    model = model_of(notched_island(), textures="webp", **fewer)
    assert len((model.geometry.levels or [model.geometry])[-1].triangles) == 2
    assert shown(model.surfaces.images[0])[10:20, 60:68, 1].min() > 64
    assert verdict_of(notched_island(), model).findings == ()


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"simplify": "2cm", "lods": ("5mm", "10cm")}, None),
        ({"simplify": "2cm", "lods": ("5cm",)}, "has levels of detail at"),
        ({"simplify": "2cm"}, "asked for 0"),
        ({"simplify": "1cm", "lods": ("10cm",)}, "is simplified by"),
        ({"lods": ("10cm",)}, "is simplified, which"),
    ],
)
def test_an_artifact_cannot_declare_more_than_its_build_asked_for(asked, words):
    _, findings = as_asked(model_of(arm(), simplify="2cm", lods=("10cm",)), rigc.CompileOptions(**asked))
    assert any(words in finding.message for finding in findings) if words else findings == []
