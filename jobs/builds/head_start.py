"""What a first build has a second core do while it loads the compiler for its workers."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ..files.discovery import FoundFile
from ..files.hashes import Known, hash_file, signature
from ..single.fingerprint import compiler_fingerprint
from ..workers.forking import meanwhile
from ..workers.pool import WorkerPool


class HeadStart(NamedTuple):
    build: str | None  # The compiler's fingerprint.
    hashes: Known


def start_workers(pool: WorkerPool, sources: Sequence[FoundFile]) -> HeadStart:
    """Returns as much as was done by then; the rest is left to whoever needs it."""
    if not (pool.forks and pool.size > 1 and sources):
        pool.start(len(sources))
        return HeadStart(None, {})
    with meanwhile(partial(_steps, sources)) as steps:
        pool.start(len(sources))
    hashes = {path: known for step in steps for path, known in step.hashes.items()}
    return HeadStart(steps[0].build if steps else None, hashes)


def _steps(sources: Sequence[FoundFile]) -> Iterator[HeadStart]:
    yield HeadStart(compiler_fingerprint(), {})
    sizes = {source.location: found[0] for source in sources if (found := signature(source.location))}
    for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
        before, sha256 = hash_file(path)
        if before and sha256:
            yield HeadStart(None, {os.fsencode(path): (before, sha256)})
