"""Tasks for the worker pool, which must be able to import them."""

import os
import re
import time
from pathlib import Path

from rigc.formats.errors import SetupError


def act(order):
    match order:
        case "crash":
            os._exit(9)
        case "hang":
            time.sleep(600)
        case "memory":
            bytearray(1 << 60)
        case "fault":
            raise KeyError("lost")
        case "setup":
            raise SetupError("no adapter")
        case "noise":
            os.write(1, b"a library's chatter\n")
        case "pid":
            return os.getpid()
    return order


def hold_interpreter(flag):
    """Stays in native code for ever, during which no other thread of the worker runs."""
    Path(flag).touch()
    re.match(r"(a*)*b", "a" * 100)


def is_a_copy(_):
    """Whether this process has its parent's command line."""
    own, parents = (Path(f"/proc/{pid}/cmdline").read_bytes() for pid in (os.getpid(), os.getppid()))
    return own == parents
