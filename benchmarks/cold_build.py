"""A cold `rigc compile --fit` of 240 real models, against native gltfpack and glTF-Transform in the same run.

python -m benchmarks.cold_build [--runs 5] [--lossy] [--gltf-transform] [--keep FOLDER] [-- MORE RIGC FLAGS]

--lossy compares `--tolerance 0.05%` with `gltfpack -cc -kn`, on 36 models.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from .processes import MIB, ROOT, cold_compile, compile_bytecode, measure, median, native_gltfpack
from .workloads import benchmark_models, write_copies

GLTF_TRANSFORM = ROOT / ".tools" / "node_modules" / ".bin" / "gltf-transform"


def run_peer(paths, output, processes, command):
    """Run the command once for each file under xargs; {in} and {out} stand for the file's paths."""
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    listing = output.with_suffix(".arguments")
    arguments = [part.format_map({"in": path, "out": output / path.name}) for path in paths for part in command[1:]]
    listing.write_text("\0".join(arguments))
    script = 'list=$1; shift; exec xargs "$@" < "$list"'
    return measure("sh", "-c", script, "sh", listing, "-0", f"-P{processes}", f"-n{len(command) - 1}", command[0])


def folder_mib(folder, pattern):
    return sum(path.stat().st_size for path in folder.rglob(pattern)) / MIB


def compare(work, settings):
    models = benchmark_models()
    source, ours, theirs = work / "source", work / "rigc", work / "peer"
    copies = settings.copies or (3 if settings.lossy else 20)
    paths = write_copies(source, [model.read_bytes() for model in models], copies * len(models))
    print(f"{len(paths)} files, {folder_mib(source, '*.glb'):.0f} MiB, {settings.jobs} processes")
    our_flags, their_flags = (["--tolerance", "0.05%"], ["-cc", "-kn"]) if settings.lossy else ([], ["-c"])
    gltfpack = [native_gltfpack(), *their_flags, "-i", "{in}", "-o", "{out}"]
    flags = ["--fit", "-j", settings.jobs, *our_flags, *settings.flags]
    # In turns, so that a machine that slows down slows both.
    pairs = [
        (cold_compile(source, ours, *flags), run_peer(paths, theirs, settings.jobs, gltfpack))
        for _ in range(settings.runs)
    ]
    rigc, peer = map(median, zip(*pairs, strict=True))
    print(f"rigc           {rigc}  wrote {folder_mib(ours, '*.rig'):.1f} MiB")
    print(f"gltfpack       {peer}  wrote {folder_mib(theirs, '*.glb'):.1f} MiB")
    print(f"rigc / gltfpack: {rigc.wall / peer.wall:.2f} wall, {rigc.cpu / peer.cpu:.2f} CPU, medians of {len(pairs)}")
    if settings.gltf_transform:
        optimize = ["optimize", "{in}", "{out}", "--texture-compress", "false", "--simplify", "false"]
        slow = run_peer(paths, theirs, settings.jobs, [str(GLTF_TRANSFORM), *optimize])
        print(f"gltf-transform {slow}  wrote {folder_mib(theirs, '*.glb'):.1f} MiB")
        print(f"gltf-transform / rigc: {slow.wall / rigc.wall:.0f} wall, from one run")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--copies", type=int, help="of each model: 20, or 3 with --lossy")
    parser.add_argument("--lossy", action="store_true")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--gltf-transform", action="store_true", help="also time it, which takes minutes")
    parser.add_argument("--keep", type=Path, help="work in this folder and leave it, for profiling")
    parser.add_argument("flags", nargs="*", help="more flags for rigc, after --")
    settings = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        compare(settings.keep or Path(scratch), settings)


if __name__ == "__main__":
    main()
