"""Bytes, and time from bytes to first pose in Chromium: RigLoader against three.js's GLTFLoader.

Run from the repository's root, after `npm ci` in web/: python -m benchmarks.web [MODEL.glb] [--runs 5]
"""

import argparse
import base64
import gzip
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rigc
from tests.support.browser import open_chromium
from tests.support.outside import TOOLS

from .processes import ROOT
from .workloads import CORPUS

WEB = ROOT / "web"
TOLERANCE = "0.05%"
LATER_LOADS = 7  # On the same page, after the first load in a new browser.


def contenders(model, folder):
    """Label: (the page's name for the loader, the file)."""
    packed = folder / "packed.glb"
    subprocess.run([TOOLS / "node_modules/.bin/gltfpack", "-i", model, "-o", packed, "-cc"], check=True)
    return {
        "GLTFLoader, source": ("gltf", model.read_bytes()),
        "GLTFLoader, gltfpack -cc": ("meshopt", packed.read_bytes()),
        "RigLoader, exact": ("rig", artifact(model, None)),
        f"RigLoader, --tolerance {TOLERANCE}": ("rig", artifact(model, TOLERANCE)),
    }


def artifact(model, tolerance):
    result = rigc.compile_model(model, rigc.CompileOptions(fit=True, tolerance=tolerance))
    return result.artifact or sys.exit(f"{model.name}: {result.findings[0].message}")


def build_page(folder, script="page.js"):
    subprocess.run(["npm", "run", "--silent", "build"], cwd=WEB, check=True)
    bundle = ["--bundle", "--minify", "--log-level=warning", f"--outfile={folder / 'page.js'}"]
    bundle.append("--define:import.meta.url=location.href")  # KTX2Loader reads it, and a classic script has none.
    subprocess.run([WEB / "node_modules/.bin/esbuild", WEB / "benchmark" / script, *bundle], check=True)
    (folder / "page.html").write_text('<!doctype html><meta charset="utf-8"><script src="page.js"></script>')
    return folder / "page.html"


def time_loads(page, kind, data):
    """Milliseconds for the first load, the main thread's CPU time in it, and milliseconds for a later load."""
    with open_chromium() as browser:

        def thread_time():
            metrics = browser.call("Performance.getMetrics")["metrics"]
            return next(1000 * metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        browser.open(page)
        browser.call("Performance.enable")
        browser.evaluate(f"setFile({base64.b64encode(data).decode()!r})")
        time.sleep(1)  # Until the browser has finished starting.
        before = thread_time()
        first = browser.evaluate(f"timeToFirstPose({kind!r})")
        cpu = thread_time() - before
        later = [browser.evaluate(f"timeToFirstPose({kind!r})") for _ in range(LATER_LOADS)]
    return first, cpu, statistics.median(later)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default=CORPUS / "kaykit_Knight.glb")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files, page = contenders(arguments.model, Path(folder)), build_page(Path(folder))
        runs = [[time_loads(page, *entry) for entry in files.values()] for _ in range(arguments.runs)]

    medians = [[statistics.median(run[row][cell] for run in runs) for cell in range(3)] for row in range(len(files))]
    print(f"{arguments.model.name}: medians of {arguments.runs} runs, and their ratios to gltfpack's\n")
    print(
        "| Loader and file | Bytes | Gzipped | First load | Its main thread | Later loads |\n|---|--:|--:|--:|--:|--:|"
    )
    for (label, (_, data)), times in zip(files.items(), medians, strict=True):
        cells = [f"{own:.0f} ms ({own / peer:.2f})" for own, peer in zip(times, medians[1], strict=True)]
        print(f"| {label} | {len(data):,} | {len(gzip.compress(data)):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
