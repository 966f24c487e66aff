"""Names the compiler's exact build, which a version number does not: its code and the libraries that shape bytes."""

import functools
import hashlib
import os
import sys
from collections.abc import Sequence

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_FOLDERS = ("compiler", "formats", "native", "runtime", "schemas")
_LIBRARIES = ("alktx2-", "dracopy-", "meshopt-", "msgspec-", "numpy-", "pillow-", "scipy-", "zstandard-")
_ENGINE = "/native/engine"  # The runtime for engines, which shapes no artifact.


@functools.cache
def compiler_fingerprint() -> str:
    return fingerprint(_PACKAGE, sys.path)


def fingerprint(package: str, search_path: Sequence[str]) -> str:
    """The same on every system and wherever the package is installed."""
    digest = hashlib.sha256()
    for name, path in sorted(_code_files(package).items()):
        with open(path, "rb", buffering=0) as file:
            code = file.read().replace(b"\r\n", b"\n")
        digest.update(f"{name} {len(code)}\n".encode() + code)
    digest.update(" ".join(_library_versions(search_path)).encode())
    return digest.hexdigest()[:16]


def _code_files(package: str) -> dict[str, str]:
    found = {}
    for top in _FOLDERS:
        for folder, folders, names in os.walk(os.path.join(package, top)):
            inner = folder[len(package) :].replace(os.sep, "/")
            folders[:] = [name for name in folders if name != "__pycache__" and f"{inner}/{name}" != _ENGINE]
            for name in names:
                if name.endswith((".py", ".pyc", ".c", ".h")) and not name.startswith("."):
                    found[f"{inner}/{name}"] = f"{folder}{os.sep}{name}"
    return found


def _library_versions(search_path: Sequence[str]) -> list[str]:
    """Read from the names of the metadata folders: importlib.metadata takes longer to load than a no-op build."""
    versions: dict[str, str] = {}
    for folder in filter(os.path.isdir, search_path):
        for name in sorted(map(str.lower, os.listdir(folder))):
            if name.startswith(_LIBRARIES) and name.endswith((".dist-info", ".egg-info")):
                versions.setdefault(name.partition("-")[0], name)  # The first on the path is the one imported.
    return sorted(versions.values())
