"""Times whole processes, and finds the commands that the build benchmarks compare."""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
RIGC = [str(Path(sys.executable).with_name("rigc"))]
MIB = 1 << 20

# A child's peak memory starts from its parent's, so a small process of its own starts the command and reports on it.
_STOPWATCH = """
import json, os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([status, time.perf_counter() - start, used.ru_utime + used.ru_stime, peak]))
"""


class Cost(NamedTuple):
    wall: float  # Seconds.
    cpu: float  # Seconds, over all processes.
    peak: float  # Resident bytes of the largest process.

    def __str__(self):
        return f"{self.wall:7.3f} s wall {self.cpu:7.3f} s CPU {self.peak / MIB:6.0f} MiB"


def measure(*command):
    """The cost of one run. A command that fails ends the benchmark, since its time would mean nothing."""
    command = [str(part) for part in command]
    run = subprocess.run([sys.executable, "-S", "-c", _STOPWATCH, *command], capture_output=True, text=True)
    status, *cost = json.loads(run.stdout or "[1]")
    if status:
        sys.exit(f"failed: {' '.join(command)}\n{run.stderr}")
    return Cost(*cost)


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def rigc_compile(source, output, *flags):
    return measure(*RIGC, "compile", source, "-o", output, "--no-config", *flags)


def cold_compile(source, output, *flags):
    shutil.rmtree(output, ignore_errors=True)
    return rigc_compile(source, output, *flags)


def native_gltfpack():
    """The npm package installs a WebAssembly build under the same name, which would flatter rigc."""
    for folder in os.get_exec_path():
        found = shutil.which("gltfpack", path=folder)
        if found and not Path(found).read_bytes().startswith(b"#!"):
            return found
    sys.exit("native gltfpack is not installed (on Debian: apt install gltfpack)")


def compile_bytecode():
    """An installed package has its bytecode and kernels; a checkout may not, and would be timed compiling them."""
    subprocess.run([sys.executable, "-c", "from rigc.native.library import library; library()"], check=True)
    compileall.compile_dir(ROOT, maxlevels=0, quiet=2)
    for finder in Path(sysconfig.get_path("purelib")).glob("__editable__*rigc*.py"):
        compileall.compile_file(finder, quiet=2)
    for package in ("commands", "compiler", "formats", "jobs", "native", "reports", "runtime", "schemas"):
        compileall.compile_dir(ROOT / package, quiet=2)
