"""Preloaded into a worker, this makes it misbehave on the sources whose bytes hold a cue."""

import errno
import os
import time

from rigc.compiler import api
from rigc.jobs.files import atomic

_build_artifact, _replace = api.build_artifact, atomic._replace


def build_artifact(data, *arguments):
    if b"cue:crash" in data:
        os._exit(9)
    if b"cue:hang" in data:
        time.sleep(600)
    if b"cue:memory" in data:
        bytearray(1 << 60)
    return _build_artifact(data, *arguments)


def replace(aside, path):
    if path.endswith("no-room.rig"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    _replace(aside, path)


api.build_artifact, atomic._replace = build_artifact, replace
