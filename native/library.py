"""Finds and loads the shared library. An installed package brings it; a checkout builds it when the C has changed."""

import ctypes
import hashlib
import os
import sys
from functools import cache
from typing import NoReturn

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_ROOT = os.path.dirname(_FOLDER)
_VARIANTS = ("baseline", "avx2")


def file_name(variant: str, system: str = sys.platform) -> str:
    """The name holds a hash of the sources, so that a library built from other sources is never loaded."""
    return f"kernels-{variant}-{_source_hash()}" + {"win32": ".dll", "darwin": ".dylib"}.get(system, ".so")


def path_in_checkout(variant: str) -> str:
    return os.path.join(_ROOT, "build", "kernels", file_name(variant))


@cache
def library() -> ctypes.CDLL:
    """RIGC_KERNELS may name a variant, `baseline` or `avx2`, or the path of a library. Raises SetupError."""
    chosen = os.environ.get("RIGC_KERNELS", "")
    if os.path.isabs(chosen):
        return _load(chosen, "Correct RIGC_KERNELS, or unset it.")
    if chosen and chosen not in _VARIANTS:
        _fail(f"RIGC_KERNELS is {chosen!r}; it must be baseline, avx2 or the absolute path of a library")
    baseline = _variant("baseline")
    baseline.rig_has_avx2.restype = ctypes.c_bool
    if chosen != "baseline" and baseline.rig_has_avx2():
        return _variant("avx2")
    if chosen == "avx2":
        _fail("RIGC_KERNELS is avx2, which this processor does not have")
    return baseline


@cache
def _source_hash() -> str:
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(_FOLDER):
        folders[:] = sorted(name for name in folders if name not in ("__pycache__", "engine"))
        for name in sorted(names):
            if (name.endswith((".c", ".h")) and not name.startswith(".")) or name == "build.py":
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    digest.update(name.encode() + file.read().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def _variant(variant: str) -> ctypes.CDLL:
    if not os.path.exists(os.path.join(_ROOT, "pyproject.toml")):
        return _load(os.path.join(_FOLDER, file_name(variant)), "Install rigc again, with this Python on this machine.")
    path = path_in_checkout(variant)
    if not os.path.exists(path):
        from pathlib import Path

        from .build import BuildError, refresh

        try:
            refresh(Path(path), variant)
        except (BuildError, OSError) as error:
            _fail(f"rigc's kernels cannot be built in {_ROOT}: {error}")
    return _load(path, "Remove it, and it will be built again.")


def _load(path: str, advice: str) -> ctypes.CDLL:
    if not os.path.exists(path):
        _fail(f"rigc's kernel library {path} is missing. {advice}")
    try:
        loaded = ctypes.CDLL(path)
        loaded["rig_has_avx2"]
    except (OSError, AttributeError) as error:
        _fail(f"rigc's kernel library {path} cannot be loaded ({str(error).removeprefix(f'{path}: ')}). {advice}")
    return loaded


def _fail(message: str) -> NoReturn:
    from ..formats.errors import SetupError  # Not at the top: setup.py runs this file outside its package.

    raise SetupError(message) from None
