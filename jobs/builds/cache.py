"""--cache: results by job key, shared between checkouts. Needs no lock, and whatever is damaged is a miss.

rigc-cache.1/results/ab/KEY   SHA-256 of the key and the rest, a line end, then the outcome as JSON
rigc-cache.1/files/ab/HASH    an artifact, a GLB or an image, named by its SHA-256
"""

import contextlib
import hashlib
import os
import re

import msgspec

from ...formats.layout import MAGIC
from ...formats.limits import MAX_SOURCE_BYTES
from ...formats.manifest import Outcome
from ..files.atomic import write_atomically
from ..files.hashes import signature
from ..single.job import Product

CACHE_FORMAT = "rigc-cache.1"

_HASH = re.compile(r"[0-9a-f]{64}")


class Cache:
    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, CACHE_FORMAT)

    def get(self, key: str) -> Product | None:
        try:
            seal, _, text = self._read("results", key).partition(b"\n")
            if seal != _seal(key, text):
                return None
            outcome = msgspec.json.decode(text, type=Outcome)
            artifact = None if outcome.sha256 is None else self._read_file(outcome.sha256)
            images = {name: self._read_file(name.partition(".")[0]) for name in outcome.images}
            glb = None if outcome.glb is None else self._read_file(outcome.glb.sha256)
        except (OSError, ValueError, RecursionError):
            return None
        return Product(outcome, artifact, images, glb) if artifact is None or artifact.startswith(MAGIC) else None

    def put(self, key: str, product: Product) -> None:
        """Raises OSError. The result is written last, so that it never names a file that is not there yet."""
        files = {name.partition(".")[0]: data for name, data in product.images.items()}
        if product.outcome.sha256 and product.artifact:
            files[product.outcome.sha256] = product.artifact
        if product.outcome.glb and product.glb:
            files[product.outcome.glb.sha256] = product.glb
        for sha256, data in files.items():
            with contextlib.suppress(OSError, ValueError):
                if self._read("files", sha256) == data:
                    continue
            self._write("files", sha256, data)
        text = msgspec.json.encode(product.outcome)
        self._write("results", key, _seal(key, text) + b"\n" + text)

    def _path(self, kind: str, name: str) -> str:
        if not _HASH.fullmatch(name):
            raise ValueError(f"{name!r} is not a hash")
        return os.path.join(self._folder, kind, name[:2], name)

    def _read(self, kind: str, name: str) -> bytes:
        path = self._path(kind, name)
        status = signature(path)
        if status is None or status[0] > MAX_SOURCE_BYTES:
            raise ValueError(f"{path} is not a cache file")
        with open(path, "rb") as file:
            data = file.read()
        with contextlib.suppress(OSError):
            if not os.path.islink(path):
                os.utime(path)  # Lets a cache be trimmed by age without losing what is still in use.
        return data

    def _read_file(self, sha256: str) -> bytes:
        data = self._read("files", sha256)
        if hashlib.sha256(data).hexdigest() != sha256:
            raise ValueError(f"{sha256} is damaged")
        return data

    def _write(self, kind: str, name: str, data: bytes) -> None:
        path = self._path(kind, name)
        for folder in (self._folder, os.path.join(self._folder, kind), os.path.dirname(path)):
            if os.path.islink(folder):
                raise OSError(None, "a link leads out of the cache", folder)
        write_atomically(path, data)


def _seal(key: str, text: bytes) -> bytes:
    return hashlib.sha256(key.encode() + text).hexdigest().encode()
