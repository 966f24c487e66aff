"""Materials against the values that the glTF specification gives them."""

import numpy as np
import pytest

from rigc.runtime.scene.presentation import DirectionalLight, Plane, Shape
from support.drawing import (
    IDENTITY,
    SIZE,
    asset,
    changed_pixels,
    matte,
    pixel,
    scene,
    shared_renderer,
    shown,
    square,
    unlit,
)
from support.gltf_builder import encode_image

RED, GREEN, BLUE, GREY = [255, 0, 0], [0, 255, 0], [0, 0, 255], [128] * 3
QUARTERS = np.array([[RED, GREEN], [BLUE, GREY]], np.uint8).repeat(8, 0).repeat(8, 1)
DARK = {"sky": (0, 0, 0), "bounce": (0, 0, 0)}
SLOT = {"index": 0}


def draw(material, texels=QUARTERS, sampler=None, part=None, **fields):
    part = part or square(0)
    surfaces = {"textures": [{"source": 0, "sampler": 0}], "samplers": [sampler or {}]}
    image = encode_image(np.array(texels, np.uint8))
    assert shared_renderer().admit({"a": asset(part, materials=[material], images=[image], **surfaces)}) == []
    return shared_renderer().render(
        scene(shown(palette=None if part.joints is None else [IDENTITY] * 2), **fields), SIZE
    )


def textured(slot=SLOT, **fields):
    return unlit(**fields) | {"pbrMetallicRoughness": {"baseColorTexture": slot}}


def quarters(frame):
    return [pixel(frame, x, y) for y in (0.5, -0.5) for x in (-0.5, 0.5)]


@pytest.mark.parametrize("skinned", [False, True])
def test_a_texture_is_upright_and_keeps_its_colours(skinned):
    assert quarters(draw(textured(), part=square(0, skinned=skinned))) == [RED, GREEN, BLUE, GREY]


def test_factors_and_vertex_colours_multiply_in_linear_light():
    frame = draw(unlit((0.5, 1, 0.5, 1)), part=square(0, colors=np.tile([1, 0.5, 0.5, 1], (4, 1))))
    assert pixel(frame, 0, 0) == pytest.approx([188, 188, 137], abs=1)  # sRGB of 0.5, 0.5 and 0.25.


@pytest.mark.parametrize(
    ("change", "wrap", "expected"),
    [
        ({"offset": [0.5, 0]}, 10497, [GREEN, RED, GREY, BLUE]),
        ({"offset": [0.5, 0]}, 33071, [GREEN, GREEN, GREY, GREY]),
        ({"offset": [1, 0]}, 33648, [GREEN, RED, GREY, BLUE]),
        ({"scale": [1, 0.5]}, 10497, [RED, GREEN, RED, GREEN]),
        # The UVs turn counter-clockwise, so the picture turns clockwise.
        ({"rotation": np.pi / 2, "offset": [0, 1]}, 10497, [BLUE, RED, GREY, GREEN]),
        ({"texCoord": 1}, 10497, [GREY, BLUE, GREEN, RED]),
    ],
)
def test_texture_transforms_wrapping_and_the_second_uv_set(change, wrap, expected):
    material = textured(SLOT | {"extensions": {"KHR_texture_transform": change}})
    assert quarters(draw(material, sampler={"wrapS": wrap}, part=square(0, uv1=1 - square().uv0))) == expected


@pytest.mark.parametrize("skinned", [False, True])
@pytest.mark.parametrize(("mode", "has_hole"), [("OPAQUE", False), ("MASK", True)])
def test_the_alpha_cutoff_opens_both_surface_and_shadow(mode, has_hole, skinned):
    texels = np.array([[[*RED, 255], [*RED, 100]]]).repeat(8, 1)
    wall = Shape("wall", (Plane((0, 0, -1), (0, 0, 1)),), casts_shadow=False)
    lit = {"shapes": (wall,), "lights": (DirectionalLight((1, 0, -1)),)}
    frame = draw(textured(alphaMode=mode), texels, part=square(0, skinned=skinned), **lit)
    assert pixel(frame, -0.5, 0) == RED
    assert (pixel(frame, 0.5, 0) != RED) == has_hole
    assert (pixel(frame, 1.5, 0) == pixel(frame, 1.5, 1.5)) == has_hole


def test_emission_is_factor_times_texture_times_strength():
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 2}}
    material = matte((0, 0, 0, 1), emissiveFactor=[0.25] * 3, emissiveTexture=SLOT, extensions=strength)
    assert quarters(draw(material, **DARK))[:3] == [[188, 0, 0], [0, 188, 0], [0, 0, 188]]


def test_occlusion_darkens_ambient_light_by_its_red_channel():
    open_sky, shut, *_ = quarters(draw(matte(occlusionTexture=SLOT)))
    assert (open_sky, shut) == (pixel(draw(matte()), 0, 0), [0, 0, 0])


def test_the_metal_map_is_roughness_in_green_and_metallic_in_blue():
    def lit(texels=QUARTERS, **pbr):
        return draw({"pbrMetallicRoughness": pbr}, texels, lights=(DirectionalLight((0.4, 0, -1)),))

    mapped = lit([[[0, 102, 204]]], metallicRoughnessTexture=SLOT)
    assert changed_pixels(mapped, lit(roughnessFactor=0.4, metallicFactor=0.8), 1) == 0
    assert changed_pixels(mapped, lit(roughnessFactor=0.8, metallicFactor=0.4), 5) > 900


@pytest.mark.parametrize("tangents", [None, np.tile([1.0, 0, 0, 1], (4, 1))], ids=["from the UVs", "given"])
def test_a_normal_map_has_red_to_the_right_and_green_up(tangents):
    lights, texel = (DirectionalLight((-1, -2, -1), shadows=False),), np.array([160, 210, 220])
    normals = np.tile(texel / 127.5 - 1, (4, 1))
    mapped = draw(matte(normalTexture=SLOT), [[texel]], part=square(0, tangents=tangents), lights=lights)
    assert changed_pixels(mapped, draw(matte(), part=square(0, normals=normals), lights=lights), 1) == 0
    assert changed_pixels(mapped, draw(matte(), lights=lights), 5) > 900


def test_specular_glossiness_shows_its_diffuse_texture():
    material = unlit()
    material["extensions"]["KHR_materials_pbrSpecularGlossiness"] = {"diffuseTexture": SLOT}
    assert quarters(draw(material)) == [RED, GREEN, BLUE, GREY]


@pytest.mark.parametrize("material", [{"alphaMode": 3}, {"normalTexture": {"index": 7}}, {"emissiveFactor": "red"}])
def test_an_invalid_material_is_named_and_drawn_as_the_default(material):
    renderer = shared_renderer()
    (finding,) = renderer.admit({"a": asset(square(0), square(-1), materials=[material])})
    assert (finding.code, finding.pointer) == ("MATERIAL_NOT_DRAWN", "/materials/0")
    assert np.array_equal(*(renderer.render(scene(shown(draw)), SIZE) for draw in (0, 1)))
