"""--textures on the cast: bytes, scores and time against `gltf-transform webp`, and KTX2's memory in three.js.

Run from the repository's root, after `make test` and `npm ci` in web/: python -m benchmarks.textures [webp|ktx2]
"""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import rigc
from rigc.verifier.compare.image_quality import measure_image
from rigc.verifier.reference.image_uses import use_of
from rigc.verifier.reference.source import read_reference
from tests.support.browser import open_chromium
from tests.support.outside import TOOLS

from .processes import cold_compile, compile_bytecode, measure
from .web import build_page
from .workloads import CORPUS

FLAGS = ("--fit", "--profile", "wide", "-j1")
GLTF_TRANSFORM = TOOLS / "node_modules/.bin/gltf-transform"


def images_of(model, **options):
    return rigc.read_artifact(
        rigc.compile_model(model, {"fit": True, "profile": "wide", **options}).artifact
    ).model.surfaces.images


def peer_results(model, packed, ours):
    """Bytes and score of each image, as `verify` would measure it. gltf-transform keeps the source's order."""
    source, files = read_reference(model), read_reference(packed).surfaces.images
    for original, own in zip(images_of(model), ours, strict=True):
        index = source.surfaces.images.index(original.data)
        measured = measure_image(original.data, replace(own, data=files[index]), use_of(source, index))
        yield len(files[index]), measured.figures["score"]


def webp(cast, folder):
    models, totals, peer_cpu = sorted(cast.iterdir()), [0, 0], 0
    cost = cold_compile(cast, folder / "out", *FLAGS, "--textures", "webp")
    print("| Image | Source | gltf-transform | Its score | rigc | Its score | Codec |\n|---|--:|--:|--:|--:|--:|---|")
    for model in models:
        peer_cpu += measure(GLTF_TRANSFORM, "webp", model, folder / "peer.glb").cpu
        ours = rigc.read_artifact(folder / "out" / f"{model.stem}.rig").model.surfaces.images
        for own, (peer_bytes, score) in zip(ours, peer_results(model, folder / "peer.glb", ours), strict=True):
            info, encoding = own.info, own.info.encoding
            totals = [totals[0] + len(own.data), totals[1] + peer_bytes]
            cells = f"{peer_bytes:,} | {score:.1f} | {len(own.data):,} | {encoding.score:.1f} | {encoding.codec}"
            print(f"| {model.stem}, {info.width}×{info.height} | {encoding.source_bytes:,} | {cells} |")
    print(f"\nbytes: {totals[0]:,} against {totals[1]:,}: {totals[0] / totals[1]:.3f}")
    print(f"CPU, whole builds: {cost.cpu:.1f} s against {peer_cpu:.1f} s: {cost.cpu / peer_cpu:.2f}")
    large = [model for model in models if any(image.info.width == 1024 for image in images_of(model))]
    print(f"CPU, the slowest model with an image of 1024²: {max(map(compile_seconds, large)):.2f} s")


def compile_seconds(model):
    start = time.process_time()
    images_of(model, textures="webp")
    return time.process_time() - start


def ktx2(cast, folder):
    cost = cold_compile(cast, folder / "out", *FLAGS, "--textures", "ktx2")
    artifacts = sorted((folder / "out").glob("*.rig"))
    images = [image.info for path in artifacts for image in rigc.read_artifact(path).model.surfaces.images]
    print(f"{sum(info.byte_count for info in images):,} bytes in {cost.cpu:.1f} s of CPU:")
    print(", ".join(f"{info.encoding.codec} {info.encoding.score}" for info in images))
    for path in artifacts:
        path.with_suffix(".glb").write_bytes(rigc.export_glb(path))
    exports = [path.with_suffix(".glb") for path in artifacts]
    verdicts = subprocess.run(["node", TOOLS / "khronos_validate.mjs", *exports], check=True, capture_output=True)
    print("Khronos validator errors:", sum(map(len, json.loads(verdicts.stdout).values())))
    with open_chromium() as browser:
        browser.open(build_page(folder, "textures.js"))
        for kind, paths in (("rig", artifacts), ("glb", exports)):
            files = (base64.b64encode(path.read_bytes()).decode() for path in paths)
            sizes = [browser.evaluate(f"textureBytes({kind!r}, {file!r})") for file in files]
            uploaded, as_rgba = map(sum, zip(*sizes, strict=True))
            print(f"three.js, .{kind}: {uploaded:,} bytes of textures, {uploaded / as_rgba:.3f} of RGBA")


def main():
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        (cast := Path(scratch, "cast")).mkdir()
        for name in (CORPUS / "CAST.txt").read_text().split():
            shutil.copy(CORPUS / name, cast)
        for part in (webp, ktx2):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(cast, Path(scratch))


if __name__ == "__main__":
    main()
