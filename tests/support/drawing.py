"""A renderer for tests, and small things to draw with it."""

import gc
from functools import cache

import numpy as np

from rigc.formats.errors import SetupError
from rigc.runtime.scene.presentation import Camera, MeshObject, Presentation
from rigc.verifier.renderer import Renderer
from rigc.verifier.renderer.assets import Asset, Draw, Part
from rigc.verifier.renderer.resources import Owner

from . import outside

IDENTITY = np.eye(3, 4)
# Sees x and y from -2 to 2, so in a frame of 64 pixels a metre is 16.
FLAT_CAMERA = Camera((0, 0, 10), (0, 0, 0), height=4)
SIZE = (64, 64)


def new_renderer(*arguments, **options):
    try:
        return Renderer(*arguments, **options)
    except SetupError as error:
        return outside.unavailable(str(error))


@cache
def shared_renderer():
    """One for the process, since a software adapter compiles its shaders again for each. Do not close it."""
    return new_renderer(shadow_size=512)


def moved(x=0.0, y=0.0, z=0.0, scale=(1, 1, 1)):
    return np.column_stack([np.diag(scale), (x, y, z)]).astype(float)


def square(material=-1, *, skinned=False, **fields):
    """From -1 to 1 in x and y, facing +Z, with UVs as an image lies. If skinned, its top edge follows joint 1."""
    positions = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
    arrays = {"normals": np.tile([0.0, 0, 1], (4, 1)), "uv0": positions[:, :2] * (0.5, -0.5) + 0.5}
    if skinned:
        arrays |= {"joints": np.outer([0, 0, 1, 1], [1, 0, 0, 0]), "weights": np.eye(4)[[0] * 4]}
    return Part(positions, triangles=np.array([[0, 1, 2], [0, 2, 3]]), material=material, **arrays | fields)


def asset(*parts, **surfaces):
    """One draw for each part. A skinned one rests with its joints at the identity."""
    rest = np.array([IDENTITY] * 2)
    draws = [Draw(n) if part.joints is None else Draw(n, rest, 0) for n, part in enumerate(parts)]
    return Asset(parts, draws, **surfaces)


def matte(color=(1, 1, 1, 1), **fields):
    return {"pbrMetallicRoughness": {"baseColorFactor": list(color), "metallicFactor": 0}, **fields}


def unlit(color=(1, 1, 1, 1), **fields):
    return matte(color, extensions={"KHR_materials_unlit": {}}, **fields)


def shown(draw=0, transform=IDENTITY, palette=None, name=None, **fields):
    """An object of the asset "a"."""
    palette = None if palette is None else np.array(palette)
    return MeshObject(name or f"draw {draw}", "a", draw, transform, palette, **fields)


def scene(*objects, camera=FLAT_CAMERA, background=(0, 0, 0), **fields):
    return Presentation(camera, objects, background=background, **fields)


def pixel(frame, x, y):
    """The colour at a point of FLAT_CAMERA's view."""
    return frame[int((2 - y) / 4 * frame.shape[0]), int((x + 2) / 4 * frame.shape[1])].tolist()


def changed_pixels(first, second, threshold=0):
    return int((np.abs(first.astype(int) - second).max(axis=2) > threshold).sum())


def keep_owners_alive(monkeypatch):
    """As a stored exception would. Otherwise the collector frees what the renderer forgot to."""
    owners, start = [], Owner.__init__

    def start_and_keep(owner, *arguments):
        owners.append(owner)
        start(owner, *arguments)

    monkeypatch.setattr(Owner, "__init__", start_and_keep)


def live_gpu_objects(collect=True):
    """wgpu's own count of its objects in this process, which owes nothing to the renderer's bookkeeping."""
    import wgpu

    if collect:  # Slow in a large test run, and needed only where an exception or another test left a cycle.
        gc.collect()
    return {kind: row["count"] for kind, row in wgpu.diagnostics.object_counts.get_dict().items() if row["count"]}
