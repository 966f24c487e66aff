"""Builds the C runtime with CMake, and calls it through cffi, which reads rig.h itself."""

import re
import shutil
import subprocess
from functools import cache

import cffi
import numpy as np

from . import outside

NATIVE = outside.ROOT / "native"
PROGRAMS = outside.ROOT / "tests" / "engine" / "programs"


def built(name, source, compiler, *options):
    """The folder in build/ that holds the result. It is kept, so that an edit costs one compile."""
    for tool in ("cmake", "ninja", "flock", compiler):
        if not shutil.which(tool):
            outside.unavailable(f"{tool} is not installed")
    folder = outside.ROOT / "build" / "engine" / name
    folder.mkdir(parents=True, exist_ok=True)
    configure = ["-S", source, "-B", folder, "-G", "Ninja", f"-DCMAKE_C_COMPILER={compiler}", *options]
    for arguments in (configure, ["--build", folder, "-j1"]):
        run = subprocess.run(["flock", folder / "lock", "cmake", *arguments], capture_output=True, text=True)
        if "was not found: install it" in run.stderr:
            outside.unavailable(run.stderr)
        assert run.returncode == 0, run.stdout + run.stderr
    return folder


@cache
def release():
    """The shared library and rig_pose, as GCC builds them for a user."""
    return built("release", NATIVE, "gcc", "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")


@cache
def sanitized():
    return built("sanitized", PROGRAMS, "clang")


@cache
def interface():
    header = (NATIVE / "engine" / "include" / "rig.h").read_text(encoding="utf-8")
    ffi = cffi.FFI()
    ffi.cdef(re.sub(r"(?ms)^#ifdef __cplusplus.*?^#endif|^#[^\n]*|^RIG_EXPORT ", "", header))
    return ffi, ffi.dlopen(str(release() / "librigc.so"))


class Refused(Exception):
    def __init__(self, error):
        self.code, self.message = (interface()[0].string(each).decode() for each in (error.code, error.message))
        assert self.message
        super().__init__(f"{self.code}: {self.message}")


def array(pointer, dtype, *shape):
    """A view of C's memory, or None for NULL."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(interface()[0].buffer(pointer, size), dtype).reshape(shape) if pointer else None


def text(view):
    return interface()[0].unpack(view.text, view.length).decode() if view.text else None


def floats(values):
    ffi, _ = interface()
    return ffi.NULL if values is None else ffi.from_buffer("float[]", values)


def load(data, host=None):
    """A RigModel, which is freed once nothing refers to it. Raises Refused."""
    ffi, lib = interface()
    error = ffi.new("RigError*")
    if not (model := lib.rig_load(bytes(data), len(data), host or ffi.NULL, error)):
        raise Refused(error)
    return ffi.gc(model, lib.rig_free)


def verdict(data):
    """(code, None) or (None, content id)."""
    try:
        model = load(data)
    except Refused as refusal:
        return refusal.code, None
    return None, interface()[0].string(model.content_id).decode()


def root_motion(model, clip, start, end, loop):
    ffi, lib = interface()
    step = ffi.new("RigStep*")
    assert lib.rig_root_motion(step, model, clip, start, end, loop)
    return step.x, step.z, step.turn


class Pose:
    """A RigPose, with the members that the Python player's poses have."""

    def __init__(self, model):
        self.ffi, self.lib = interface()
        self.model, self.c = model, self.lib.rig_pose_create(model)

    node_worlds = property(lambda self: array(self.c.worlds, "f4", self.model.node_count, 3, 4).copy())
    palettes = property(lambda self: array(self.c.palettes, "f4", self.model.joint_count, 3, 4).copy())
    morph_weights = property(lambda self: array(self.c.morph_weights, "f4", self.model.weight_count).copy())

    def __del__(self):
        self.lib.rig_pose_free(self.c)

    def after(self, name, *arguments):
        """Calls rig_pose_NAME, and updates the matrices."""
        passed = [each.c if isinstance(each, Pose) else self.ffi.NULL if each is None else each for each in arguments]
        assert getattr(self.lib, f"rig_pose_{name}")(self.c, *passed)
        self.lib.rig_pose_update(self.c)
        return self

    def sample(self, clip, seconds=0.0, loop=False):
        return self.after("sample", -1 if clip is None else clip, seconds, loop)

    def fault(self):
        error = self.ffi.new("RigError*")
        return None if self.lib.rig_pose_check(self.c, error) else Refused(error).code

    def bounds(self, draw=-1):
        bounds = self.ffi.new("RigBounds*")
        assert self.lib.rig_pose_bounds(bounds, self.c, draw)
        return np.array([list(bounds.min), list(bounds.max)])

    def vertices(self, step="skin"):
        """Positions, normals and tangents of all draws."""
        parts = [[np.zeros((0, width), np.float32)] for width in (3, 3, 4)]
        for draw in range(self.model.draw_count):
            count = self.model.primitives[self.model.draws[draw].primitive].vertex_count
            for each in parts:
                each.append(np.full((count, each[0].shape[1]), np.nan, np.float32))
            assert getattr(self.lib, f"rig_pose_{step}")(*(floats(each[-1]) for each in parts), self.c, draw)
        return [np.concatenate(each) for each in parts]

    def positions(self):
        return self.vertices()[0]
