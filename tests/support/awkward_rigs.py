"""Small models with what glTF makes hard to write."""

import numpy as np

from . import rigs, shapes
from .gltf_builder import Gltf, Track, encode_image, turn

GLOW = "KHR_materials_emissive_strength"
EXTRAS = {"empty": {}, "none": None, "list": [], "text": "", "名": "</script>", "extensions": {"NOT_one": 1}}


def split_with_morphs():
    gltf = rigs.limb(70, rings=141, sides=4, morph=True)
    gltf.json["nodes"][-1]["weights"] = [0.5]
    return gltf


def one_mesh_skinned_and_rigid():
    gltf = rigs.limb(morph=True)
    gltf.node("statue", mesh=0, translation=[3, 0, 0], weights=[0.25])
    return gltf


def odd_surfaces():
    gltf = rigs.crate(TEXCOORD_0=None, TEXCOORD_1=np.zeros((24, 2)), COLOR_0=np.full((24, 3), 0.5))
    webp = gltf.image(encode_image(shapes.checker(), "WEBP"), "image/webp")
    texture = gltf.add("textures", extensions={"EXT_texture_webp": {"source": webp}})
    slot = {"index": texture, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}
    gltf.json["materials"][0] |= {"extensions": {"KHR_materials_specular": {"specularTexture": slot}}, "extras": EXTRAS}
    for name in ("EXT_texture_webp", "KHR_texture_transform", "KHR_materials_specular"):
        gltf.use(name, required=name.startswith("EXT"))
    return gltf


def factors_out_of_range():
    gltf = rigs.crate()
    material = gltf.json["materials"][0]
    material["pbrMetallicRoughness"] |= {
        "baseColorFactor": [1.5, 0.5, -1, 1],
        "metallicFactor": 2,
        "roughnessFactor": -1,
    }
    material |= {"alphaMode": "MASK", "alphaCutoff": -1, "occlusionTexture": {"index": 0, "strength": 2}}
    material |= {"emissiveFactor": [4, 1, 0], "extensions": {GLOW: {"emissiveStrength": 3}}}
    gltf.use(GLOW)
    return gltf


def short_clips():
    gltf = rigs.triangle()
    still = Track(0, "scale", [0, 3], [[2, 2, 2]] * 2)
    gltf.clip("folded", still)
    gltf.clip("ends early", Track(0, "translation", [0, 1], np.eye(3)[:2]), still)
    gltf.clip("instant", Track(0, "rotation", [0], [turn("y", 30)]))
    return gltf


def skeleton_only():
    gltf = Gltf()
    rigs.add_joint_chain(gltf, 3, 1.0)
    gltf.node("elsewhere", in_scene=False)
    return gltf
