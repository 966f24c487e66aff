from dataclasses import replace

import numpy as np
import pytest

from rigc.formats.materials import texture_slots, uv_set_of
from support import planted, rigs, shapes
from support.compiling import codes, compiled, corners, model_of
from support.drawing import shared_renderer
from support.mending import verified
from support.verifying import errors, verdict_of

UVS = shapes.box()["TEXCOORD_0"]


def crate(**sets):
    """It has five UV sets, of which set n lies between n and n + 1. Each keyword names a texture and its set."""
    gltf = rigs.crate(**{f"TEXCOORD_{number}": UVS * 0.5 + number for number in range(5)})
    material = gltf.json["materials"][0]
    for name, number in sets.items():
        holder = material["pbrMetallicRoughness"] if name == "baseColor" else material
        slot = number if isinstance(number, dict) else {"texCoord": number}
        holder[f"{name}Texture"] = {"index": 0} | slot
    return gltf


def sampled(model):
    """For each texture, the source's set whose values it gets; None if the artifact does not have it."""
    stored = [corners(model, name).min() for name in ("uv0", "uv1") if getattr(model.geometry, name) is not None]
    slots = texture_slots(model.surfaces.materials[0])
    return {path[-1].removesuffix("Texture"): dict(enumerate(stored)).get(uv_set_of(slot)) for path, slot in slots}


@pytest.mark.parametrize(
    "sets", [{"baseColor": 2}, {"baseColor": 4, "occlusion": 0}, {"baseColor": 1, "normal": 3, "emissive": 3}], ids=str
)
@pytest.mark.parametrize("options", [{}, {"tolerance": "1mm"}], ids=["exact", "lossy"])
def test_each_texture_keeps_its_coordinates(sets, options):
    gltf = crate(**sets)
    assert codes(compiled(gltf), "warning") == set()
    model = verified(gltf, **options)
    assert sampled(model) == sets
    assert (model.geometry.uv1 is None) == (len(set(sets.values())) == 1)
    assert (model.geometry.tangents is not None) == ("normal" in sets)


def test_a_texture_transform_can_name_the_set():
    gltf = crate(baseColor={"texCoord": 1, "extensions": {"KHR_texture_transform": {"texCoord": 3, "scale": [2, 2]}}})
    assert sampled(model_of(gltf)) == {"baseColor": 3}
    assert verdict_of(gltf, renderer=shared_renderer()).findings == ()


def test_of_three_sets_the_least_seen_is_lost_and_both_say_so():
    gltf = crate(baseColor=2, occlusion=0, normal=1)
    assert sampled(model_of(gltf)) == {"baseColor": 2, "occlusion": None, "normal": 1}
    assert codes(compiled(gltf), "warning") == {"MESH_PRIMITIVE_TOO_FEW_TEXCOORDS"}
    (finding,) = verdict_of(gltf, renderer=shared_renderer()).findings
    assert (finding.code, "TEXCOORD_0" in finding.message) == ("VERIFY_LEFT_OUT", True)


def test_a_material_that_samples_the_first_two_keeps_both():
    assert np.floor([corners(model_of(crate()), name).min() for name in ("uv0", "uv1")]).tolist() == [0, 1]


def test_verify_sees_a_texture_on_other_coordinates_or_on_none():
    gltf, first_two = crate(baseColor=2), model_of(crate())
    assert errors(verdict_of(gltf, first_two)) == {"VERIFY_ATTRIBUTE"}
    unnumbered = replace(first_two.surfaces, materials=gltf.json["materials"])
    assert errors(verdict_of(gltf, planted.reread(replace(first_two, surfaces=unnumbered)))) == {"VERIFY_ATTRIBUTE"}


@pytest.mark.parametrize("others", [{}, {"normal": 0}, {"normal": 0, "occlusion": 1}], ids=str)
def test_the_set_of_a_missing_image_is_not_held_against_the_artifact(others):
    gltf = crate(baseColor={"index": 1, "texCoord": 2}, **others)
    gltf.add("textures", source=gltf.add("images", uri="gone.png"))
    assert sampled(verified(gltf, fit=True)).get("normal") == others.get("normal")
