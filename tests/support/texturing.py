"""Textured squares, and images with the traits of real ones, for the tests of --textures."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage

from rigc.formats import basis

from .compiling import model_of
from .gltf_builder import Gltf

COLOUR = "pbrMetallicRoughness/baseColorTexture"
PACKED = "pbrMetallicRoughness/metallicRoughnessTexture"
CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def painting(height=64, width=None, seed=0, channels=3):
    """Bytes with soft colours, finer detail in brightness, and some grain."""
    chance, shape = np.random.default_rng(seed), (height, width or height)
    soft = ndimage.gaussian_filter(chance.normal(size=(*shape, channels)), (8, 8, 0))
    fine = ndimage.gaussian_filter(chance.normal(size=(*shape, 1)), (1, 1, 0))
    levels = 128 + 20 * soft / soft.std() + 18 * fine / fine.std() + chance.normal(0, 1.5, (*shape, 1))
    return levels.clip(0, 255).astype(np.uint8)


def square(image, slot=COLOUR, uvs=CORNERS, sampler=None, transform=None, mime_type="image/png", **material):
    """Each four of `uvs` make a square of the same size."""
    gltf, count = Gltf(), len(uvs) // 4
    fields = {"sampler": gltf.add("samplers", **sampler)} if sampler else {}
    reference = {"index": gltf.texture(image, mime_type, **fields)}
    if transform:
        gltf.use("KHR_texture_transform")
        reference["extensions"] = {"KHR_texture_transform": transform}
    *parents, name = slot.split("/")
    holder = material
    for key in parents:
        holder = holder.setdefault(key, {})
    holder[name] = reference
    positions = [[x + 1.5 * at, y, 0] for at in range(count) for x, y in CORNERS]
    indices = np.array([0, 1, 2, 0, 2, 3]) + 4 * np.arange(count)[:, None]
    primitive = gltf.primitive(
        positions, indices, TEXCOORD_0=np.float32(uvs), material=gltf.add("materials", **material)
    )
    gltf.node("square", mesh=gltf.mesh(primitive))
    return gltf


def stored(gltf, textures="webp", **options):
    (image,) = model_of(gltf, textures=textures, **options).surfaces.images
    return image


def shown(image):
    """RGBA, as signed numbers."""
    if image.info.mime_type == "image/ktx2":
        return basis.decode(image.data).astype(int)
    return np.asarray(Image.open(io.BytesIO(image.data)).convert("RGBA")).astype(int)


def opaque(pixels):
    return np.dstack([pixels[..., :3], np.full(pixels.shape[:2], 255)]).astype(np.uint8)
