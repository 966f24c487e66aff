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
from pathlib import Path

import rigc
from tests.support.browser import open_browser
from tests.support.outside import TOOLS

from .processes import ROOT
from .workloads import CORPUS

WEB = ROOT / "web"
TOLERANCE = "0.05%"
LOADS = 8  # On each page. The first is in a new browser, and the last half count as later loads.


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


def build_page(folder):
    subprocess.run(["npm", "run", "--silent", "build"], cwd=WEB, check=True)
    bundle = ["--bundle", "--minify", "--log-level=warning", f"--outfile={folder / 'page.js'}"]
    subprocess.run([WEB / "node_modules/.bin/esbuild", WEB / "benchmark/page.js", *bundle], check=True)
    (folder / "page.html").write_text('<!doctype html><meta charset="utf-8"><script src="page.js"></script>')
    return folder / "page.html"


def time_loads(page, kind, data):
    """Milliseconds for the first load, and for a later one."""
    with open_browser() as browser:
        browser.open(page)
        times = browser.evaluate(f"timeLoads({kind!r}, {base64.b64encode(data).decode()!r}, {LOADS})")
    return times[0], statistics.median(times[LOADS // 2 :])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default=CORPUS / "kaykit_Knight.glb")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files, page = contenders(arguments.model, Path(folder)), build_page(Path(folder))
        runs = [[time_loads(page, *entry) for entry in files.values()] for _ in range(arguments.runs)]

    medians = [[statistics.median(run[row][load] for run in runs) for load in (0, 1)] for row in range(len(files))]
    print(f"{arguments.model.name}: medians of {arguments.runs} runs, and their ratios to gltfpack's\n")
    print("| Loader and file | Bytes | Gzipped | First load | Later loads |\n|---|--:|--:|--:|--:|")
    for (label, (_, data)), times in zip(files.items(), medians, strict=True):
        cells = [f"{time:.0f} ms ({time / peer:.2f})" for time, peer in zip(times, medians[1], strict=True)]
        print(f"| {label} | {len(data):,} | {len(gzip.compress(data)):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
