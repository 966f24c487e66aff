"""Finds and loads the shared library. In a checkout it is built when the C sources have changed."""

import ctypes
import hashlib
import os
import sys
from functools import cache

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


@cache
def source_hash() -> str:
    """Part of a library's name, so that one built from other sources is never loaded."""
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(_FOLDER):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(name for name in names if name.endswith((".c", ".h"))):
            with open(os.path.join(folder, name), "rb") as file:
                digest.update(name.encode() + file.read().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


@cache
def library() -> ctypes.CDLL:
    """RIGC_KERNELS may name a variant, `baseline` or `avx2`, or the path of a library."""
    if chosen := os.environ.get("RIGC_KERNELS"):
        return ctypes.CDLL(chosen) if os.path.isabs(chosen) else _variant(chosen)
    baseline = _variant("baseline")
    baseline.rig_has_avx2.restype = ctypes.c_bool
    return _variant("avx2") if baseline.rig_has_avx2() else baseline


def _variant(name: str) -> ctypes.CDLL:
    path = os.path.join(_FOLDER, f"kernels-{name}-{source_hash()}{_SUFFIX}")
    if not os.path.exists(path):
        from pathlib import Path

        from . import build

        for stale in build.FOLDER.glob(f"kernels-{name}-*{_SUFFIX}"):
            if str(stale) != path:
                stale.unlink(missing_ok=True)
        build.build_library(Path(path), build.VARIANT_FLAGS[name], build.FOLDER.parent / "build" / "objects")
    return ctypes.CDLL(path)
