"""What three.js uploads for a model, counted at the WebGL calls in Chromium."""

import base64
import contextlib
import json
import subprocess

from .browser import open_browser
from .outside import ROOT

WEB = ROOT / "web"
TRANSCODER = WEB / "node_modules/three/examples/jsm/libs/basis"


@contextlib.contextmanager
def upload_counter(folder):
    """Yields a function of a loader's name ("rig" or "gltf"), a file's bytes and a level. web/ must be built."""
    flags = ["--bundle", "--format=esm", "--log-level=warning"]
    script = subprocess.check_output([WEB / "node_modules/.bin/esbuild", WEB / "benchmark/uploads.js", *flags])
    (folder / "uploads.html").write_bytes(
        b'<!doctype html><meta charset="utf-8"><script type="module">%b</script>' % script
    )
    with open_browser() as browser:
        browser.open(folder / "uploads.html")
        files = {f"basis/{path.name}": _text(path.read_bytes()) for path in TRANSCODER.glob("basis_transcoder.*")}
        browser.evaluate(f"setTranscoder({json.dumps(files)})")
        yield lambda kind, data, level=0: browser.evaluate(f"uploads({kind!r}, {_text(data)!r}, {level})")


def _text(data):
    return base64.b64encode(data).decode()
