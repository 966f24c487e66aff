"""Small models with what is hard for a three.js loader."""

import numpy as np

from support import golden, rigs, shapes
from support.gltf_builder import Gltf, Track, encode_image, turn
from support.random_rigs import random_rig

ODD_NAMES = ["bone", "bone", "bone_1", "a.b[0]/c: d", "...", None, "node_5", "__proto__", "手\n", "Scene"]
WIDE = {"profile": "wide"}


def odd_names():
    gltf = rigs.limb(len(ODD_NAMES), morph=True)
    for node, name in zip(gltf.json["nodes"], ODD_NAMES, strict=False):
        node.pop("name")
        node.update({} if name is None else {"name": name})
    gltf.json["nodes"][-1]["name"] = "bone"
    gltf.json["scenes"][0]["name"] = "Scene"
    gltf.json["animations"][0]["name"] = "<img src=x onerror='document.title=1'>"
    return gltf


def unnamed_clips():
    """Two, after one that has a name."""
    gltf = rigs.limb(3, clip=False)
    for name in ("first", "second", "third"):
        gltf.clip(name, Track(gltf.find("joint1"), "rotation", [0, 1], [turn("x", 0), turn("x", 30)]))
    for clip in gltf.json["animations"][1:]:
        del clip["name"]
    return gltf


def scaled(name, scale):
    gltf = rigs.limb(3)
    gltf.json["nodes"][gltf.find(name)]["scale"] = scale
    return gltf


def keyed_scale(name, last):
    gltf = rigs.limb(3, clip=False)
    gltf.clip("scale", Track(gltf.find(name), "scale", [0, 0.5, 1], [[1, 1, 1], last, last], "STEP"))
    return gltf


def mirrored_binds():
    gltf = rigs.limb(3)
    gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])[:, :, 0] *= -1
    return gltf


def two_skins():
    gltf = rigs.limb(3, morph=True)
    joints = rigs.add_joint_chain(gltf, 3, 1.0, prefix="other")
    skin = gltf.skin(joints)
    gltf.json["nodes"][joints[0]]["translation"] = [5, 0, 0]
    gltf.node("second", mesh=0, skin=skin, weights=[0.5])
    return gltf


def mesh_on_a_joint():
    """A joint that draws a morphing mesh of two primitives, and a track on a node outside the scene."""
    gltf = rigs.limb(3, clip=False)
    box = shapes.box(0.5)
    part = gltf.primitive(**box, targets=[{"POSITION": box["positions"] * 0 + (3, 0, 0)}] * 2)
    gltf.json["nodes"][1]["mesh"] = gltf.mesh(part, part)
    weights = Track(1, "weights", [0, 0.5, 1], [[0, 0], [2, 1], [-1, -1]])
    gltf.clip("grow", weights, Track(gltf.node("outside", in_scene=False), "translation", [0, 1], np.eye(3)[:2]))
    return gltf


def runner():
    """Its clip carries it 100 m along X."""
    gltf = rigs.limb(3, clip=False)
    gltf.clip("run", Track(0, "translation", [0, 1], [[0, 0, 0], [100, 0, 0]]))
    return gltf


def with_extras():
    gltf = rigs.crate()
    document = gltf.json
    for kind in ("scenes", "nodes", "materials", "textures", "animations"):
        document[kind][0]["extras"] = {"of": kind}
    document["nodes"][1]["extras"] = {"__proto__": {"polluted": True}}
    document["meshes"][0]["primitives"][0]["extras"] = [1, 2]
    document["extras"] = {"of": "file"}
    document["asset"]["copyright"] = "Anyone"
    return gltf


def showroom():
    """A box for each material, which between them use every property and extension."""
    gltf = Gltf()
    sampler = gltf.add("samplers", magFilter=9728, minFilter=9729, wrapS=33071, wrapT=33648)
    color, data = (gltf.texture(shapes.checker(size), name=f"size {size}") for size in (16, 32))
    gltf.json["textures"][data]["sampler"] = sampler
    image = gltf.image(encode_image(shapes.checker(8), "WEBP"), "image/webp")
    webp = gltf.add("textures", extensions={"EXT_texture_webp": {"source": image}})
    jpeg = gltf.texture(encode_image(shapes.checker(24), "JPEG"), "image/jpeg")
    color, data = {"index": color}, {"index": data}
    placement = {"offset": [0.25, 0.5], "rotation": 0.7, "scale": [2, 3], "texCoord": 1}
    moved = {"index": jpeg, "extensions": {"KHR_texture_transform": placement}}
    tint, shade = [0.2, 0.4, 0.6], data | {"strength": 0.5, "texCoord": 1}
    extensions = {
        "anisotropy": {"anisotropyStrength": 0.3, "anisotropyRotation": 1, "anisotropyTexture": data},
        "clearcoat": {"clearcoatFactor": 0.3, "clearcoatRoughnessFactor": 0.2, "clearcoatTexture": data}
        | {"clearcoatRoughnessTexture": data, "clearcoatNormalTexture": data | {"scale": 0.5}},
        "diffuse_roughness": {"diffuseRoughnessFactor": 0.3, "diffuseRoughnessTexture": data},
        "dispersion": {"dispersion": 0.3},
        "emissive_strength": {"emissiveStrength": 4},
        "ior": {"ior": 0},
        "iridescence": {"iridescenceFactor": 0.3, "iridescenceIor": 1.7, "iridescenceTexture": data}
        | {"iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 90, "iridescenceThicknessTexture": data},
        "sheen": {"sheenColorFactor": tint, "sheenRoughnessFactor": 0.3, "sheenColorTexture": color}
        | {"sheenRoughnessTexture": data},
        "specular": {"specularFactor": 0.3, "specularColorFactor": tint, "specularTexture": data}
        | {"specularColorTexture": color},
        "transmission": {"transmissionFactor": 0.3, "transmissionTexture": data},
        "unlit": {},
        "volume": {
            "thicknessFactor": 0.3,
            "attenuationDistance": 2,
            "attenuationColor": tint,
            "thicknessTexture": data,
        },
        "not_known": {"value": 1},
    }
    extensions = {f"KHR_materials_{name}": fields for name, fields in extensions.items()}
    extensions["EXT_materials_bump"] = {"bumpFactor": 0.3, "bumpTexture": data}
    for name in (*extensions, "EXT_texture_webp", "KHR_texture_transform"):
        gltf.use(name)
    materials = [
        None,
        gltf.material("blend", color=[*tint, 0.5], alphaMode="BLEND", doubleSided=True, texture=webp),
        gltf.material("mask", alphaMode="MASK", alphaCutoff=0.25, emissiveFactor=tint, emissiveTexture=moved),
        gltf.material("maps", normalTexture=data | {"scale": 2}, occlusionTexture=shade),
        gltf.add("materials", name="metal", pbrMetallicRoughness={"metallicRoughnessTexture": data}),
        *(
            gltf.material(name, texture=color["index"], extensions={name: fields})
            for name, fields in extensions.items()
        ),
        *(gltf.material(f"{name} defaults", extensions={name: {}}) for name in extensions),
    ]
    box = shapes.box()
    box["TEXCOORD_1"] = box["TEXCOORD_0"] / 2
    tangents = np.column_stack([np.roll(box["NORMAL"], 1, axis=1), np.ones(24)])
    for number, material in enumerate([*materials, materials[1]]):
        colors = np.full((24, 4), 0.5) if number == len(materials) else None
        primitive = gltf.primitive(**box, TANGENT=tangents, COLOR_0=colors, material=material)
        place = [1.5 * (number % 6), 1.5 * (number // 6), 0]
        gltf.node(f"box{number}", mesh=gltf.mesh(primitive), translation=place, rotation=turn("y", 20))
    return gltf


def ktx2(fallback):
    """Only the header of its KTX2 image is real."""
    gltf = rigs.crate()
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + np.array([0, 1, 4, 4, 0, 0, 1, 1, 0], "<u4").tobytes() + bytes(56)
    texture = gltf.json["textures"][0]
    texture["extensions"] = {"KHR_texture_basisu": {"source": gltf.image(header, "image/ktx2")}}
    if not fallback:
        del texture["source"]
    gltf.use("KHR_texture_basisu", required=not fallback)
    return gltf


def models():
    """Name: (source, options)."""
    return {
        "odd_names": (odd_names(), {}),
        "unnamed_clips": (unnamed_clips(), {"drop_clips": ["first"]}),
        "mirrored_joints": (scaled("joint0", [-1, 1, 1]), {}),
        "mirrored_mesh_node": (scaled("limb", [1, -2, 1]), {}),
        "mirrored_binds": (mirrored_binds(), {}),
        "collapsed_mesh_node": (scaled("limb", [0, 0, 0]), {}),
        "collapsing_mesh_node": (keyed_scale("limb", [0, 0, 0]), {}),
        "flipping_joints": (keyed_scale("joint0", [1, 1, -1]), WIDE),
        "two_skins": (two_skins(), {}),
        "mesh_on_a_joint": (mesh_on_a_joint(), {}),
        "split_palette": (rigs.chain(150), {"fit": True}),
        "wide": (rigs.chain(150), WIDE),
        "inches": (rigs.limb(morph=True, interpolation="CUBICSPLINE"), {"unit_scale": 0.0254}),
        "many_vertices": (rigs.limb(rings=260, sides=255, clip=False), {}),
        "trimmed": (golden.laden_limb(), {"prune": True, "merge_draws": True, "prune_nodes": True}),
        "runner": (runner(), {}),
        "extras": (with_extras(), {}),
        "showroom": (showroom(), {}),
        "ktx2": (ktx2(fallback=False), {}),
        "ktx2_or_png": (ktx2(fallback=True), {}),
        **{f"random_{seed}": (random_rig(seed, wild=seed % 2 == 1), WIDE) for seed in range(8)},
        **{f"lossy_{seed}": (random_rig(seed), WIDE | {"tolerance": "0.1%"}) for seed in range(3)},
    }
