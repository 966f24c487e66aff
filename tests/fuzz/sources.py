"""A damaged source gives findings, and whatever compiles is an artifact that can be played."""

import contextlib
import functools
import json
import struct

import numpy as np

import rigc
from rigc.formats.glb_container import pack_glb
from support import golden, rigs
from support.gltf_builder import Track, data_uri, encode_image, turn

from .mutation import Script, edit_bytes, edit_json

OPTIONS = [
    *({}, {"fit": True}) * 5,
    {"profile": "wide", "collision": True},
    {"fit": True, "collision": True, "unit_scale": 0.01},
    {"fit": True, "max_texture": 2},
    {"fit": True, "prune": True, "merge_draws": True, "prune_nodes": True},
    {"fit": True, "profile": "wide", "tolerance": "0.1%"},
    {"preset": "web"},
    {"preset": "engine", "tolerance": None},
    {"fit": True, "simplify": "0.5%", "lods": ["2%"]},
    {"fit": True, "cut_clips": [{"name": "cut", "take": 0, "start": 0.2}], "in_place_turn": ["*"]},
    {"fit": True, "only_clips": True, "in_place": ["*"]},
    {"preset": "mobile", "max_texture": 4, "texture_quality": 40},
    {"fit": True, "max_triangles": 20, "prune_nodes": True, "keep_nodes": ["*1"], "max_repair_error": "1%"},
    {"fit": True, "rename_clips": {"bend": "new"}, "keep_clips": ["*e*"], "drop_clips": ["early"], "scene": 0},
    {"fit": True, "joint_map": {"joint1": "joint0"}, "textures": "webp", "external_images": True},
]


def _odd_forms():
    gltf = rigs.limb(3, rings=3, sides=3, weight_type=np.uint8, interpolation="CUBICSPLINE")
    gltf.node("fixed", 0, matrix=[1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, -1, 0, 1, 2, 3, 1], mesh=0)
    primitive, positions = gltf.json["meshes"][0]["primitives"][0], gltf.attribute("POSITION")
    primitive["targets"] = [{"POSITION": gltf.sparse(positions / 4, [1, 2], base=False)}]
    primitive["attributes"] |= {f"{kind}_1": primitive["attributes"][f"{kind}_0"] for kind in ("JOINTS", "WEIGHTS")}
    primitive["mode"] = 5
    return gltf.glb()


def _mendable_forms():
    gltf = rigs.crate(clip=False, normal_map=True, TEXCOORD_2=np.ones((24, 2)))
    material, mesh = gltf.json["materials"][0], gltf.json["meshes"][0]
    material["normalTexture"]["extensions"] = {"KHR_texture_transform": {"texCoord": 2, "scale": [2, 2]}}
    material["emissiveTexture"] = {"index": gltf.texture(encode_image(np.zeros((2, 2, 3)), "GIF"))}
    material["extensions"], gltf.json["images"][1] = {"MSFT_lod": {"ids": [1]}}, {"uri": "gone.png"}
    gltf.json["accessors"][mesh["primitives"][0]["targets"][0]["POSITION"]]["name"] = mesh.pop("extras")["targetNames"][
        0
    ]
    copies = {"attributes": {"TRANSLATION": gltf.accessor([[0, 0, 0], [2, 0, 0]])}}
    gltf.json["nodes"][1]["extensions"] = {"EXT_mesh_gpu_instancing": copies}
    gltf.node("hidden", 0, mesh=0, extensions={"KHR_node_visibility": {"visible": False}})
    gltf.node("outside", in_scene=False, children=[0], translation=[1, 0, 0])
    spin = Track(0, "rotation", [-1, 1], [[turn("y", degrees)] * 3 for degrees in (0, 90)], "CUBICSPLINE")
    gltf.clip("early", spin, Track(1, "weights", [-1, 2], [0, 1]), Track(1, "weights", [0, 1], [1, 0], "STEP"))
    pointers = "/nodes/0/rotation", "/nodes/1/weights/0", "/nodes/1/weights/1"
    for channel, pointer in zip(gltf.json["animations"][0]["channels"], pointers, strict=True):
        channel["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    return gltf.glb()


@functools.cache
def seeds():
    files = [path.read_bytes() for path in sorted((golden.FOLDER / "sources").glob("*.glb"))]
    limb = rigc.read_artifact(golden.artifact_path("every_section"))
    split = []
    for data in [*files, _odd_forms(), _mendable_forms(), rigc.export_glb(limb, meshopt=True)]:
        (length,) = struct.unpack_from("<I", data, 12)
        split.append((data[20 : 20 + length], data[28 + length :]))
    return split


def play(artifact):
    player = rigc.ModelSkeletonPlayer.create(artifact)
    for clip in [None, *range(min(len(player.clip_names), 2))]:
        with contextlib.suppress(rigc.PoseError):
            pose = player.sample(clip, 0.3, True)
            positions, (low, high) = pose.positions(), pose.bounds
            assert ((low <= positions) & (positions <= high)).all(), "the bounds miss a vertex"
        if clip is not None:
            player.root_motion(clip, 0.3, 5, loop=True)
    with contextlib.suppress(rigc.PoseError):
        pose = player.at_level(len(player.level_errors) - 1).sample()
        assert (pose.triangles() < len(pose.positions())).all(), "a level names a vertex that is not there"


def run(data):
    script = Script(data)
    (text, binary), options, as_text = script.choose(seeds()), script.choose(OPTIONS), script.number(8) == 7
    role, sound = script.number(16), pack_glb(text, binary)  # Some runs retarget between the file and its damaged copy.
    document, binary, raw_edits = json.loads(text), bytearray(binary), 0
    if as_text:
        document["buffers"][0]["uri"] = data_uri(binary)
    for kind in script.edits():
        if kind < 144:
            edit_json(document, script)
        elif kind < 240:
            edit_bytes(binary, script)
        else:
            raw_edits += 1
    text = json.dumps(document).encode()
    source = bytearray(text if as_text else pack_glb(text, bytes(binary)))
    for _ in range(raw_edits):
        edit_bytes(source, script, resize=True)

    damaged = bytes(source)
    model, *donors = {6: (damaged, sound), 7: (sound, damaged)}.get(role, [damaged])
    result = rigc.compile_model(model, options, add_clips=donors)
    errors = [finding for finding in result.findings if finding.severity == "error"]
    assert result.ok != bool(errors)
    assert all(finding.code != "READ_BACK_FAILED" for finding in errors), errors
    if result.ok:
        play(result.artifact)
