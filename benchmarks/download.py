"""`--preset web` on the cast against gltfpack and glTF-Transform: the whole download, the error and the time.

Run from the repository's root: python -m benchmarks.download [--times] [--runs N]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

import rigc

from .processes import RIGC, cold_compile, compile_bytecode, measure, median
from .size import TOOL_FOLDER, Subject
from .workloads import CORPUS

GLTF_TRANSFORM, GLTFPACK = TOOL_FOLDER / "gltf-transform", TOOL_FOLDER / "gltfpack"
OPTIMIZE, PIPELINE = "gltf-transform optimize", "gltf-transform webp, gltfpack"
MOST = {".rig": 0.65, ".glb": 0.9}  # Of the pipeline's bytes.
CORES = os.cpu_count()


def for_each(models, folder, *commands):
    """The cost of the commands on every model, on all cores. `$0` is a model and `$1` its result, in `folder`."""
    folder.mkdir(exist_ok=True)
    listing = folder / "arguments"
    listing.write_text("".join(f"{model}\0{folder / model.name}\0" for model in models))
    return measure("xargs", "-a", listing, "-0", "-n2", f"-P{CORES}", "sh", "-ec", "; ".join(commands))


def optimize(models, folder):
    return for_each(models, folder, f'"{GLTF_TRANSFORM}" optimize "$0" "$1" --texture-compress webp')


def pipeline(models, folder):
    pack = f'"{GLTFPACK}" -i "$1.webp.glb" -o "$1" -cc -kn -af 0'
    return for_each(models, folder, f'"{GLTF_TRANSFORM}" webp "$0" "$1.webp.glb"', pack)


def build(cast, folder):
    return cold_compile(cast, folder, "--preset", "web", f"-j{CORES}")


def download_bytes(path):
    return len(zstandard.compress(path.read_bytes(), 19))


def results_of(model, folder):
    """Bytes and error, by tool."""
    subject, artifact = Subject(model, folder, profile="wide"), folder / "out" / f"{model.stem}.rig"
    files = {".rig": artifact, ".glb": artifact.with_suffix(".glb")}
    files |= {tool: folder / tool / model.name for tool in (PIPELINE, OPTIMIZE)} | {"Source": model}
    # `optimize` removes vertices, so the distance to the nearest one would overstate its error.
    posed = {".rig": subject.exported(artifact.read_bytes()), ".glb": files[".glb"], PIPELINE: files[PIPELINE]}
    return {
        tool: (download_bytes(file), subject.error(posed[tool]) if tool in posed else 0) for tool, file in files.items()
    }


def cell(size, error):
    return f"{size:,} ({error:.3%})" if error else f"{size:,}"


def compare_sizes(cast, folder):
    """Returns whether the sizes and errors are within their limits."""
    models = sorted(cast.iterdir())
    costs = {"rigc": build(cast, folder / "out")}
    subprocess.run([*RIGC, "verify", folder / "out", "--no-config", "-q"], check=True)
    costs |= {PIPELINE: pipeline(models, folder / PIPELINE), OPTIMIZE: optimize(models, folder / OPTIMIZE)}
    rows = {model.stem: results_of(model, folder) for model in models}
    tools = rows[models[0].stem]
    columns = {tool: [*zip(*(row[tool] for row in rows.values()), strict=True)] for tool in tools}
    rows["All"] = total = {tool: (sum(sizes), max(errors)) for tool, (sizes, errors) in columns.items()}
    print(f"| Model | {' | '.join(tools)} |\n|---|{'--:|' * len(tools)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(cell(*each) for each in row.values())} |")
    ratios = {kind: total[kind][0] / total[PIPELINE][0] for kind in MOST}
    for kind, ratio in ratios.items():
        print(f"{kind}: {ratio:.3f} of the bytes of {PIPELINE} (at most {MOST[kind]})")
    for tool, cost in costs.items():
        print(f"{tool:30}{cost}")
    tolerance = float(rigc.CompileOptions.from_preset("web").tolerance[:-1]) / 100
    return all(ratios[kind] <= MOST[kind] and total[kind][1] <= tolerance for kind in MOST)


def compare_times(cast, folder, runs):
    models = sorted(cast.iterdir())
    turns = [
        (build(cast, folder / "out"), optimize(models, folder / OPTIMIZE), pipeline(models, folder / PIPELINE))
        for _ in range(runs)
    ]
    ours, theirs, both = map(median, zip(*turns, strict=True))
    print(f"{'rigc':30}{ours}\n{OPTIMIZE:30}{theirs}\n{PIPELINE:30}{both}")
    print(f"Against {OPTIMIZE}: {ours.wall / theirs.wall:.2f} (at most 1), and {ours.cpu / theirs.cpu:.2f} in CPU time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", action="store_true", help="measure only times, as medians")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        (cast := Path(scratch, "cast")).mkdir()
        for name in (CORPUS / "CAST.txt").read_text().split():
            shutil.copy(CORPUS / name, cast)
        if arguments.times:
            compare_times(cast, Path(scratch), arguments.runs)
        elif not compare_sizes(cast, Path(scratch)):
            sys.exit("a size or an error is over its limit")


if __name__ == "__main__":
    main()
