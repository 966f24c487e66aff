"""The example page, opened from its folder in Chromium. Set RIGC_SCREENSHOTS to a folder to keep the pictures."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from reference import models

from support import golden, outside, rigs
from support.browser import open_browser
from support.compiling import compiled

PAGE = outside.ROOT / "web" / "example" / "index.html"
SIDEBAR = 272  # Pixels.
OPENED = """new Promise(function wait(done) {
  if (document.querySelector("#status").textContent.startsWith("Opening")) setTimeout(wait, 5, done);
  else done();
})"""
DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))"


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        browser.call("Emulation.setDeviceMetricsOverride", width=800, height=500, deviceScaleFactor=1, mobile=False)
        browser.open(PAGE)
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    addresses = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert {address.partition(":")[0] for address in addresses} <= {"file", "data", "blob"}
    assert not browser.heard("Runtime.exceptionThrown", "Runtime.consoleAPICalled")


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def drop(self, *paths):
        dragged = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.browser.call("Input.dispatchDragEvent", type=step, x=500, y=250, data=dragged)
        self.browser.evaluate(OPENED)
        self.started = self.texts("[aria-pressed=true]")
        self.choose(0)  # The rest pose is drawn once, where a clip would keep the software renderer busy.

    def drop_compiled(self, source, name="model.rig", **options):
        (self.folder / name).write_bytes(compiled(source, **options).artifact)
        self.drop(self.folder / name)

    def texts(self, selector):
        return self.browser.evaluate(f"[...document.querySelectorAll({selector!r})].map((each) => each.textContent)")

    def choose(self, button):
        self.browser.evaluate(f"document.querySelectorAll('button')[{button}]?.click(); {DRAWN}")

    def view(self, name=None):
        """The canvas's pixels, and which of them are not its background."""
        picture = self.browser.screenshot()
        if name and (folder := os.environ.get("RIGC_SCREENSHOTS")):
            Path(folder, f"{name}.png").write_bytes(picture)
        pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)[:, SIDEBAR:]
        return pixels, np.abs(pixels - pixels[0, 0]).max(axis=2) > 8


def share_of(pixels, more, less):
    """The share of the pixels with much more of one channel than of another."""
    return np.mean(pixels[..., more] > pixels[..., less] + 60)


@pytest.mark.parametrize("tolerance", [None, "0.05%"])
def test_a_character_is_shown_and_plays_its_clips(page, tolerance):
    page.drop_compiled(outside.ROOT / "examples" / "explorer.glb", "explorer.rig", tolerance=tolerance)
    assert page.texts("button") == ["Rest pose", "idle (4.00 s)", "walk (0.80 s)", "wave (2.00 s)"]
    assert page.started == ["idle (4.00 s)"]
    pixels, at_rest = page.view("rest")
    assert 0.08 < at_rest.mean() < 0.5
    assert not at_rest[[0, -1]].any()
    assert share_of(pixels[at_rest], 0, 2) > 0.2  # Orange fur.
    page.choose(3)
    assert any(np.mean(page.view("wave")[1] != at_rest) > 0.005 for _ in range(10))
    page.choose(0)


def test_a_mirrored_rig_is_not_drawn_inside_out(page):
    """The open tube is the same shape either way, so only its sides and normals could differ."""
    views = []
    for gltf in (rigs.limb(3), models.scaled("joint0", [-1, 1, 1]), models.scaled("limb", [-1, 1, 1])):
        page.drop_compiled(gltf)
        views.append(page.view())
    assert views[0][1].mean() > 0.02
    assert max(np.abs(pixels - views[0][0]).mean() for pixels, _ in views[1:]) < 0.1


def test_names_are_shown_as_text(page):
    page.drop_compiled(models.odd_names(), "<i>x.rig")
    assert page.texts("h1") + page.started == ["<i>x.rig", "<img src=x onerror='document.title=1'> (1.00 s)"]
    assert page.texts("img, i") == []


def test_external_images_are_dropped_with_their_artifact(page):
    artifact = golden.artifact_path("external_images")
    page.drop(artifact)
    assert "Drop its images" in page.texts(".failed")[0]
    page.drop(*(artifact.parent / "images").iterdir(), artifact)
    pixels, crate = page.view("crate")
    assert min(share_of(pixels[crate], 0, 2), share_of(pixels[crate], 2, 0)) > 0.1  # Orange and blue checks.


def test_an_older_browser_on_plain_http(page):
    page.browser.evaluate("delete Crypto.prototype.subtle; delete window.createImageBitmap")
    page.drop_compiled(rigs.crate(clip=False))
    pixels, crate = page.view()
    assert page.browser.evaluate("crypto.subtle") is None
    assert share_of(pixels[crate], 0, 2) > 0.1


def test_a_file_without_a_mesh_shows_its_bones(page):
    page.drop(golden.artifact_path("no_mesh"))
    assert 0 < page.view("bones")[1].mean() < 0.02


def test_a_file_that_is_no_artifact_says_why(page):
    page.drop(golden.source_path("crate"))
    assert "compile it" in page.texts(".failed")[0]
    page.view("error")
