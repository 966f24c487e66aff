"""Right artifacts pass and wrong ones fail, by numbers and by frames."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from rigc.formats.limits import WIDE
from rigc.verifier.compare import frames
from rigc.verifier.compare.pixels import MOST_PIXELS
from support import outside, planted, rigs, shapes
from support.compiling import compiled, model_of
from support.drawing import shared_renderer
from support.gltf_builder import Track
from support.verifying import dressed_limb, errors, verdict_of

LOSSY = {"tolerance": "0.05%"}


@pytest.mark.parametrize("options", [{}, LOSSY, {"tolerance": "3%"}, {"unit_scale": 0.01}, {"max_texture": 8}], ids=str)
def test_a_right_artifact_passes(options):
    verdict = verdict_of(dressed_limb(), renderer=shared_renderer(), **options)
    assert verdict.findings == ()
    assert verdict.images == {}
    assert verdict.details["frames"] == 4 * len(frames.VIEWS)  # At rest, in the clip, and in two probes.


@pytest.mark.parametrize("fault", planted.FAULTS)
def test_a_planted_fault_fails_by_numbers_and_by_frames(fault):
    plant, code = planted.FAULTS[fault]
    gltf = dressed_limb()
    verdict = verdict_of(gltf, planted.reread(plant(model_of(gltf))), renderer=shared_renderer())
    assert not verdict.passed
    assert {code, "VERIFY_FRAME"} <= errors(verdict)
    reference, result, difference = (np.asarray(Image.open(io.BytesIO(data))) for data in verdict.images.values())
    assert (reference != result).any(axis=2).sum() >= (difference[..., 1] < 50).sum() > MOST_PIXELS


@pytest.mark.parametrize("fault", planted.FAULTS)
def test_a_tolerance_hides_no_planted_fault(fault):
    plant, code = planted.FAULTS[fault]
    gltf = dressed_limb()
    assert code in errors(verdict_of(gltf, planted.reread(plant(model_of(gltf, **LOSSY)))))


def test_one_wrong_key_among_the_76_clips_of_a_real_model_is_located(corpus):
    path = corpus / "kaykit_Knight.glb"
    model = model_of(path)
    clips, track = model.clips, planted.moving_rotation(model)
    seconds = clips.times[clips.timeline_offsets[clips.timelines[track]] + clips.key_counts[track] // 2]
    verdict = verdict_of(path, planted.reread(planted.spoil_key(model, degrees=0.2)))
    assert "VERIFY_POSITION" in errors(verdict)
    worst = verdict.details["worst_vertex"]
    assert clips.track_offsets[worst["clip"]] <= track < clips.track_offsets[worst["clip"] + 1]
    assert worst["seconds"] == seconds


@pytest.mark.parametrize("name", outside.case_files())
def test_every_case_that_compiles_passes(cases, name):
    options = next((each for each in ({"fit": True}, {"profile": "wide"}) if compiled(cases / name, **each).ok), None)
    if options is None:
        assert not compiled(cases / name).ok
        return
    renderer = (
        shared_renderer() if name in ("common_reflection.glb", "mixed_orientation.glb", "joints_65.glb") else None
    )
    assert errors(verdict_of(cases / name, renderer=renderer, **options)) == set()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("RobotExpressive.glb", {"fit": True}),
        ("khronos_NormalTangentTest.glb", {}),
        ("khronos_Fox.glb", LOSSY),
        ("gdxgltf_pbrTest_multiset/gdxgltf_pbrTest_multiset.gltf", {"fit": True}),
        ("quaternius_Wasp.glb", {"fit": True, **LOSSY}),
        ("mesh2motion_dragon.glb", {"fit": True}),
    ],
    ids=str,
)
def test_real_models_pass(corpus, name, options):
    assert errors(verdict_of(corpus / name, **options)) == set()


@pytest.mark.parametrize("make", [rigs.limb, rigs.crate])
def test_a_mirrored_model_passes_and_its_reversed_twin_does_not(make):
    gltf = make(normal_map=True)
    gltf.json["nodes"][0]["scale"] = [-1, 1, 1]
    assert verdict_of(gltf, renderer=shared_renderer()).findings == ()
    reversed_twin = planted.reverse_winding(model_of(gltf))
    assert errors(verdict_of(gltf, reversed_twin, renderer=shared_renderer())) == {"VERIFY_WINDING", "VERIFY_FRAME"}


def test_frames_alone_catch_a_fault_on_the_way_to_the_gpu(monkeypatch):
    real = frames.pose_objects

    def unposed(*arguments):
        return tuple(replace(item, palette=item.palette[[0, 0]]) for item in real(*arguments))

    monkeypatch.setattr(frames, "pose_objects", unposed)
    assert errors(verdict_of(rigs.limb(), renderer=shared_renderer())) == {"VERIFY_FRAME"}


def test_frames_see_a_missing_shadow(monkeypatch):
    real = frames.pose_objects
    monkeypatch.setattr(
        frames, "pose_objects", lambda *each: [replace(item, casts_shadow=False) for item in real(*each)]
    )
    assert errors(verdict_of(rigs.crate(), renderer=shared_renderer())) == {"VERIFY_FRAME"}


def test_blended_draws_are_drawn_in_one_order_on_both_sides():
    gltf = rigs.limb(3)
    for radius, color in ((0.3, [1, 0, 0, 0.6]), (0.36, [0, 0, 1, 0.6]), (0.42, [0, 1, 0, 0.6])):
        tube = shapes.tube(3, radius)
        tube |= rigs.chain_influences(tube["positions"][:, 1] * radius * 2.4, 3)
        material = gltf.material(color=color, alphaMode="BLEND", doubleSided=True)
        gltf.json["meshes"][0]["primitives"].append(gltf.primitive(**tube, material=material))
    assert verdict_of(gltf, renderer=shared_renderer()).findings == ()


@pytest.mark.parametrize("scale", [[1, 0, 1], [-1, 1, 1], [0, 0, 0]], ids=str)
def test_flattened_and_mixed_joints_pass_under_the_wide_profile(scale):
    gltf = rigs.limb(normal_map=True)
    gltf.json["nodes"][1]["scale"] = scale
    assert verdict_of(gltf, renderer=shared_renderer(), profile="wide").findings == ()


def test_surfaces_that_fight_for_a_pixel_are_no_fault():
    gltf = rigs.crate()
    gltf.node("overlapping", mesh=0, weights=[1, 0], translation=[0.3, 0, 0])
    assert verdict_of(gltf, renderer=shared_renderer()).findings == ()


def test_a_vertex_that_was_split_for_its_tangents_is_drawn_with_each():
    sheet = shapes.sheet(2, 3)
    sheet["TEXCOORD_0"] = np.abs(sheet["TEXCOORD_0"] - [0.5, 0])  # Mirrored about the middle.
    assert verdict_of(rigs.crate(morph=False, normal_map=True, **sheet), renderer=shared_renderer()).findings == ()


def test_an_instant_that_portable_cannot_draw_is_a_warning_and_still_compared():
    gltf = rigs.limb()
    gltf.clip("flip", Track(1, "scale", [0, 1], [[1, 1, 1], [-1, 1, 1]]))
    verdict = verdict_of(gltf, renderer=shared_renderer())
    assert [(each.code, each.severity, each.name) for each in verdict.findings] == [
        ("VERIFY_UNDRAWABLE", "warning", "flip")
    ]
    model = model_of(gltf)
    wrong = planted.changed(model, "clips", scales=model.clips.scales * np.float32([[1], [1.1]]))
    assert "VERIFY_POSITION" in errors(verdict_of(gltf, wrong))


def test_no_frames_is_a_failure_for_a_mesh_and_not_for_a_skeleton(monkeypatch):
    monkeypatch.setattr(shared_renderer(), "profile", WIDE._replace(gpu_bytes=100))
    gltf = rigs.limb()
    assert errors(verdict_of(gltf, renderer=shared_renderer())) == {"VERIFY_NO_FRAMES"}
    gltf.json["nodes"][-1] = {}
    assert verdict_of(gltf, renderer=shared_renderer()).findings == ()


def test_two_sides_that_do_not_fit_the_gpu_budget_together_are_drawn_in_turn(monkeypatch):
    gltf = rigs.crate()
    gltf.json["materials"][0]["emissiveTexture"] = {"index": gltf.texture(shapes.checker(512))}
    monkeypatch.setattr(shared_renderer(), "profile", WIDE._replace(gpu_bytes=2_000_000))
    verdict = verdict_of(gltf, renderer=shared_renderer())
    assert verdict.findings == ()
    assert verdict.details["frames"]
