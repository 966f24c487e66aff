"""How many processes can run at once: the cores that this one may use, within any container's CPU quota."""

import math
import os
from collections.abc import Iterator


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *map(math.ceil, cpu_quotas())])


def cpu_quotas(groups: str = "/proc/self/cgroup", mount: str = "/sys/fs/cgroup") -> Iterator[float]:
    """In cores, for each of Linux's control groups that holds this process and has a quota."""
    for line in _text(groups).splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)  # Version 1 or 2.
        # A container may see its own group at the top of the mount, and still be told the host's path.
        parts = [part for part in path.split("/") if part]
        for depth in range(len(parts) + 1):
            folder = os.path.join(mount, "cpu" if controllers else "", *parts[:depth])
            words = [word for name in files for word in _text(os.path.join(folder, name)).split()]
            if len(words) == 2 and all(word.isdecimal() and int(word) for word in words):  # No quota is max or -1.
                yield int(words[0]) / int(words[1])


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
