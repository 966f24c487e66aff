"""The C reader: the conformance set, its views against the Python reader's model, and its host."""

import hashlib
import json
import subprocess

import numpy as np
import pytest
from conformance import stored
from conformance.forged import with_meta
from numpy.testing import assert_array_equal
from PIL import Image

import rigc
from rigc.formats.image_headers import image_header
from rigc.formats.model import MORPH_ARRAYS, VERTEX_ARRAYS
from support import engine, golden, rigs
from support.compiling import compiled
from support.engine import array, text
from support.forgery import Forgery

RELEASED = golden.FOLDER / "released"


def parsed(view):
    return json.loads(text(view) or "null")


def test_every_verdict_of_the_conformance_set():
    assert stored.disagreements(engine.verdict) == []


def test_every_truncation_and_every_changed_byte_is_refused():
    data = (RELEASED / "tolerance_every_codec.rig").read_bytes()
    assert {engine.verdict(data[:length])[0] for length in range(0, len(data), 7)} == {"ARTIFACT_TRUNCATED"}
    damaged = (data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in range(72, len(data), 7))
    assert {engine.verdict(each)[0] for each in damaged} == {"ARTIFACT_CHECKSUM"}


def test_the_hash_is_right_at_every_length_of_the_last_block():
    for length in range(64):
        data = with_meta(("/later", "x" * length)).sealed()
        assert engine.verdict(data) == (None, data[80:112].hex())


def assert_same_primitive(own, model, index, levels):
    geometry, primitives = model.geometry, model.geometry.primitives
    vertices = slice(*primitives.vertex_offsets[index : index + 2])
    assert (own.mesh, own.material) == (primitives.meshes[index], primitives.materials[index])
    for kind in (*VERTEX_ARRAYS, *MORPH_ARRAYS):
        pointer = own.uv[int(kind.name[2])] if kind.name.startswith("uv") else getattr(own, kind.name)
        whole, is_morph = getattr(geometry, kind.name), kind in MORPH_ARRAYS
        if whole is None or not (own.target_count if is_morph else kind.is_in(int(primitives.attributes[index]))):
            assert not pointer, kind.name
        else:
            expected = whole[primitives.morphs(index) if is_morph else vertices]
            assert_array_equal(array(pointer, expected.dtype, *expected.shape), expected)
    lists = [geometry.triangles[slice(*primitives.triangle_offsets[index : index + 2])]]
    lists += [level.triangles_of(index) for level in geometry.levels]
    for level, expected in zip(own.levels[0:levels], lists, strict=True):
        assert_array_equal(array(level.indices, "u4", level.count, 3), expected)


@pytest.mark.parametrize("name", stored.posed_cases())
def test_the_views_hold_what_the_python_model_does(name):
    data = stored.bytes_at(stored.posed_cases()[name]["file"])
    own, model = engine.load(data), rigc.read_artifact(data).model
    nodes, skins, clips = model.nodes, model.skins, model.clips
    assert [
        (text(each.name), each.parent, each.mesh, parsed(each.extras)) for each in own.nodes[0 : own.node_count]
    ] == [(nodes.names[at], nodes.parents[at], nodes.meshes[at], nodes.extras.get(at)) for at in range(len(nodes))]
    assert [text(each.name) for each in own.meshes[0 : own.mesh_count]] == [mesh.name for mesh in model.meshes]
    for index in range(len(model.geometry.primitives)):
        assert_same_primitive(own.primitives[index], model, index, own.level_count)
    assert list(own.level_errors[0 : own.level_count])[1:] == [level.error for level in model.geometry.levels]
    for index, record in enumerate(skins.records):
        skin = own.skins[index]
        assert (text(skin.name), skin.skeleton) == (record.name, -1 if record.skeleton is None else record.skeleton)
        assert_array_equal(array(skin.joint_nodes, "i4", skin.joint_count), skins.joints[skins.span(index)])
        assert_array_equal(
            array(skin.inverse_binds, "f4", skin.joint_count, 3, 4), skins.inverse_binds[skins.span(index)]
        )
    own_clips = own.clips[0 : own.clip_count]
    assert [(text(each.name), each.duration) for each in own_clips] == [(c.name, c.duration) for c in clips.records]
    tracks = [
        (each.node, each.path, each.key_count) for clip in own_clips for each in clip.tracks[0 : clip.track_count]
    ]
    assert tracks == list(zip(clips.nodes, clips.paths, clips.key_counts, strict=True))
    assert [parsed(each.json) for each in own.materials[0 : own.material_count]] == model.surfaces.materials
    images = [array(each.data, "u1", each.size).tobytes() for each in own.images[0 : own.image_count]]
    assert images == [image.data for image in model.surfaces.images]
    assert [list(own.rest_bounds.min), list(own.rest_bounds.max)] == model.rest_bounds.tolist()
    if collision := model.collision:
        triangles = own.collision.triangles
        assert_array_equal(array(own.collision.positions, "f4", own.collision.vertex_count, 3), collision.vertices)
        assert_array_equal(array(triangles.indices, "u4", triangles.count, 3), collision.triangles)


def test_materials_have_their_values_and_gltfs_defaults():
    transform = {"offset": [0.25, 0.5], "rotation": 1.5, "scale": [2, 3], "texCoord": 1}
    full = {
        "name": "é",
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 1e-1], "roughnessFactor": 0.75},
        "normalTexture": {"index": 1, "scale": -2, "extensions": {"KHR_texture_transform": transform}},
        "occlusionTexture": {"index": 0, "strength": 0.5, "texCoord": 1},
        "emissiveFactor": [1, 2, 3],
        "alphaMode": "MASK",
        "doubleSided": True,
        "extensions": {"KHR_materials_unlit": {}},
    }
    webp = {"extensions": {"EXT_texture_webp": {"source": 1}}}
    model = engine.load(
        with_meta(("/materials", [full, {}]), ("/textures", [{"source": 0, "sampler": 0}, webp])).sealed()
    )
    first, plain, bumps = model.materials[0], model.materials[1], model.materials[0].normal_map
    assert [*first.base_color, first.roughness, *first.emissive] == pytest.approx([0.5, 0.25, 0, 0.1, 0.75, 1, 2, 3])
    assert (text(first.name), first.alpha_mode, first.double_sided, first.unlit) == ("é", 1, True, True)
    assert (bumps.texture, bumps.uv_set, bumps.strength, bumps.rotation) == (1, 1, -2, 1.5)
    assert [*bumps.offset, *bumps.scale, first.occlusion_map.strength] == [0.25, 0.5, 2, 3, 0.5]
    assert [*plain.base_color, plain.metallic, plain.roughness, plain.alpha_cutoff] == [1, 1, 1, 1, 1, 1, 0.5]
    assert (text(plain.name), plain.alpha_mode, plain.unlit, plain.base_color_map.texture) == (None, 0, False, -1)
    settings = [
        (each.image, each.webp_image, each.mag_filter, each.wrap_s, each.wrap_t) for each in model.textures[0:2]
    ]
    assert settings == [(0, -1, 9728, 33071, 10497), (-1, 1, 0, 10497, 10497)]


def test_a_uv_set_that_no_artifact_holds_is_none():
    model = engine.load(with_meta(("/materials/0/normalTexture/texCoord", 2)).sealed())
    assert model.materials[0].normal_map.uv_set == -1


def test_level_0_of_a_simplified_mesh_has_its_error():
    model = engine.load(with_meta(("/provenance/simplified", {"error": 0.25, "full_triangles": 999})).sealed())
    assert list(model.level_errors[0 : model.level_count]) == [0.25]


def test_names_stay_as_they_are_and_find_their_one_owner():
    ffi, lib = engine.interface()
    names = ['a "b"\\\n\0 é 骨 🦴', "twin", "twin", None, "骨"]
    model = engine.load(with_meta(("/node_names", names)).sealed())
    assert [text(node.name) for node in model.nodes[0:5]] == names
    assert [lib.rig_find_node(model, name.encode()) for name in ("骨", "twin", "", "a")] == [4, -1, -1, -1]
    assert (lib.rig_find_clip(model, b"hop"), ffi.string(model.format)) == (1, b"glb-skinned.1")


@pytest.mark.parametrize("written", ["1.5", "15e-1", "0.00015E+4", "1.5000000596046448", "1" + "0" * 50 + ".5", "2"])
def test_a_number_is_read_to_the_nearest_double(written):
    forgery = with_meta(("/clips/1/duration", 12345))
    forgery.meta = forgery.meta.replace(b"12345,", f"{written},".encode())
    model = engine.load(forgery.sealed())
    assert model.clips[1].duration == float(written)


@pytest.mark.parametrize(
    ("form", "options"),
    [("PNG", {}), ("JPEG", {}), ("JPEG", {"progressive": True}), ("WEBP", {}), ("WEBP", {"lossless": True})],
)
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_an_external_image_is_named_and_can_be_checked(form, options, mode, tmp_path):
    ffi, lib = engine.interface()
    forgery = Forgery((RELEASED / "external_images.rig").read_bytes())
    record, path = forgery.meta["images"][0], tmp_path / "image"
    Image.new("RGB" if form == "JPEG" else mode, (record["width"], record["height"])).save(path, form, **options)
    data = path.read_bytes()
    record |= {"mime_type": image_header(data)[0], "byte_count": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    model = engine.load(forgery.sealed())
    suffix = {"PNG": "png", "JPEG": "jpg", "WEBP": "webp"}[form]
    assert ffi.string(model.images[0].file_name).decode() == f"{record['sha256']}.{suffix}"
    assert not model.images[0].data
    assert [lib.rig_image_matches(model.images, each, len(each)) for each in (data, data[::-1])] == [True, False]


@pytest.mark.parametrize(("missing", "name"), [("inflate", "wide"), ("decode_indices", "tolerance_fine")])
def test_a_host_without_a_decoder_is_told_so(missing, name):
    ffi, lib = engine.interface()
    host = ffi.new("RigHost*", lib.rig_default_host())
    setattr(host, missing, ffi.NULL)
    with pytest.raises(engine.Refused, match=r"ARTIFACT_CODEC_UNKNOWN: .* the host lacks"):
        engine.load((RELEASED / f"{name}.rig").read_bytes(), host)
    assert engine.load(with_meta().sealed(), host)  # Its sections are stored raw.


def rig_pose(*arguments):
    return subprocess.run([engine.release() / "rig_pose", *map(str, arguments)], capture_output=True)


@pytest.mark.parametrize(("clip", "seconds"), [(-1, 0), (1, 0.4)])
def test_the_example_writes_the_positions(clip, seconds):
    path = RELEASED / "every_section.rig"
    expected = rigc.ModelSkeletonPlayer.create(path).sample(None if clip < 0 else clip, seconds).positions()
    assert np.frombuffer(rig_pose(path, clip, seconds).stdout, "f4") == pytest.approx(expected.ravel(), abs=1e-5)
    assert (engine.NATIVE / "engine" / "example" / "rig_pose.c").read_text(encoding="utf-8").count("\n") < 80


def test_the_example_names_what_is_wrong(tmp_path):
    (tmp_path / "model.glb").write_bytes(rigs.triangle().glb())
    (tmp_path / "model.rig").write_bytes(compiled(rigs.triangle()).artifact)
    outcomes = {
        ("absent.rig", -1, 0): (1, b"ARTIFACT_UNREADABLE"),
        (".", -1, 0): (1, b"not a regular file"),
        ("model.glb", -1, 0): (1, b"compile it first"),
        ("model.rig", 0, 0): (2, b"from -1 to -1"),
        ("model.rig", -1, "nan"): (2, b"finite"),
        ("model.rig", "walk", 0): (2, b"usage"),
    }
    for (name, *rest), (status, words) in outcomes.items():
        run = rig_pose(tmp_path / name, *rest)
        assert (run.returncode, words in run.stderr, run.stdout) == (status, True, b""), run.stderr
