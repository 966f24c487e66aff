"""`rigc validate` on an output folder of 2,000 real models, and what a rigc.toml adds to a build with no changes.

python -m benchmarks.validate [--files 2000] [--runs 3]

The peer is the Khronos validator on the twelve sources, scaled to the same number of files.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from rigc.jobs.workers.cores import usable_cores

from .processes import RIGC, ROOT, cold_compile, compile_bytecode, measure, median
from .workloads import benchmark_models, write_copies

KHRONOS = ROOT / ".tools" / "khronos_validate.mjs"
CONFIG = """\
sources = "source"
output = "out"
[options]
fit = true
[budget]
triangles = 100_000
file_bytes = "20MiB"
texture_size = 4096
[folder_budget]
gpu_bytes = "100GiB"
[severity]
REQUIRED_JOINT_MISSING = "info"
[[override]]
match = "00?/"
budget.required_joints = ["Hips"]
"""


def run(work, files, runs):
    sources = benchmark_models()
    source, output, config = work / "source", work / "out", work / "rigc.toml"
    write_copies(source, [path.read_bytes() for path in sources], files)
    cold = cold_compile(source, output, "--fit")
    config.write_text(CONFIG)
    print(f"{files:,} artifacts, {sum(path.stat().st_size for path in output.rglob('*.rig')) / 1e6:,.0f} MB")
    print(f"{'cold build, for scale':44} {cold}", flush=True)

    def show(label, *arguments):
        cost = median(measure(*RIGC, *arguments) for _ in range(runs))
        print(f"{label:44} {cost}  {cost.wall / files * 1e3:6.2f} ms a file", flush=True)
        return cost.wall

    alone = show("validate, one worker", "validate", output, "--no-config", "-j", "1")
    together = show(f"validate, {usable_cores()} workers", "validate", output, "--no-config")
    show("validate with budgets and names, as SARIF", "validate", "--config", config, "--format", "sarif")
    show("inspect", "inspect", output, "--no-config")
    plain = show("compile, nothing changed", "compile", source, "-o", output, "--fit", "--no-config")
    measure(*RIGC, "compile", "--config", config)  # Reads the artifacts once, for the required names.
    gated = show("compile, nothing changed, with rigc.toml", "compile", "--config", config)
    print(f"{usable_cores()} workers are {alone / together:.2f} times as fast as one")
    print(f"validate takes {together / cold.wall:.2f} of the cold build's time")
    print(f"rigc.toml makes a build with no changes take {gated / plain:.2f} times as long")
    if KHRONOS.exists() and shutil.which("node"):
        peer = measure("node", KHRONOS, *sources).wall / len(sources) * files
        print(f"one worker takes {alone / peer:.3f} of the time of the Khronos validator on the sources")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    settings = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as work:
        run(Path(work), settings.files, settings.runs)


if __name__ == "__main__":
    main()
