"""What the example page opens, and what it says of it."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from reference import models

from rigc import read_artifact
from support import golden, outside, rigs
from support.browser import IN_FIREFOX

EXPLORER = outside.ROOT / "examples" / "explorer.glb"
IN_OUT = ["out/props/crate.rig", *(f"out/z/{number}.rig" for number in range(101))]
LISTED = "[...document.getElementById('artifacts').options].map((option) => option.text)"

needs_folders = pytest.mark.skipif(IN_FIREFOX, reason="Firefox's remote control can neither drag nor pick a folder")


def share_of(pixels, more, less):
    """The share of the pixels with much more of one channel than of another."""
    return np.mean(pixels[..., more] > pixels[..., less] + 60)


def shows_the_checks(page, name=None):
    pixels, crate = page.view(name)
    return min(share_of(pixels[crate], 0, 2), share_of(pixels[crate], 2, 0)) > 0.1  # Orange and blue.


@pytest.mark.parametrize("tolerance", [None, "0.05%"])
def test_a_character_is_shown_with_its_clips(page, tolerance):
    page.drop_compiled(EXPLORER, "explorer.rig", tolerance=tolerance)
    assert page.browser.texts("#clips label") == ["Rest pose", "idle (4.00 s)", "walk (0.80 s)", "wave (2.00 s)"]
    assert page.started == ["idle (4.00 s)"]
    pixels, at_rest = page.view("rest")
    assert 0.08 < at_rest.mean() < 0.5
    assert not at_rest[[0, -1]].any()
    assert share_of(pixels[at_rest], 0, 2) > 0.2  # Orange fur.


def test_a_mirrored_rig_is_not_drawn_inside_out(page):
    """The open tube is the same shape either way, so only its sides and normals could differ."""
    views = []
    for gltf in (rigs.limb(3), models.scaled("joint0", [-1, 1, 1]), models.scaled("limb", [-1, 1, 1])):
        page.drop_compiled(gltf)
        views.append(page.view())
    assert views[0][1].mean() > 0.02
    assert max(np.abs(pixels - views[0][0]).mean() for pixels, _ in views[1:]) < 0.1


def test_names_are_shown_as_text(page):
    gltf = models.odd_names()
    gltf.json["meshes"][0]["extras"] = {"targetNames": ["<i>smile"]}
    page.drop(page.write("<i>x.rig", gltf), page.write("<i>y.rig", rigs.limb()))
    assert page.browser.evaluate("document.querySelector('#morph-sliders span').textContent") == "<i>smile"
    assert [page.text("h1"), *page.started] == ["<i>x.rig", "<img src=x onerror='document.title=1'> (1.00 s)"]
    assert page.browser.evaluate("document.querySelectorAll('img, i').length") == 0


def test_external_images_are_dropped_with_their_artifact(page):
    artifact = golden.artifact_path("external_images")
    page.drop(artifact)
    assert "Drop the images folder" in page.text(".failed")
    page.drop(*(artifact.parent / "images").iterdir(), artifact)
    assert shows_the_checks(page, "crate")


def test_ktx2_is_drawn(page):
    path = page.write("crate.rig", rigs.crate(clip=False), textures="ktx2")
    assert [image.info.mime_type for image in read_artifact(path).model.surfaces.images] == ["image/ktx2"]
    page.drop(path)
    assert page.text("h1") == "crate.rig"
    assert shows_the_checks(page, "ktx2")


@pytest.fixture
def out(tmp_path):
    """An output folder with more files in one folder than a browser lists at a time."""
    artifact, out = golden.artifact_path("external_images"), tmp_path / "out"
    shutil.copytree(artifact.parent / "images", out / "images")
    for name in ("out/.rigc/unfinished.rig", *IN_OUT):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(artifact, tmp_path / name)
    return out


@needs_folders
def test_folders_are_dropped(page, out):
    page.drop(golden.artifact_path("external_images"), out / "images")
    assert (page.text("h1"), page.browser.texts(".failed, #artifacts")) == ("external_images.rig", [])
    page.drop(out)
    assert (page.text("h1"), page.browser.evaluate(LISTED)) == ("crate.rig", IN_OUT)
    assert shows_the_checks(page)
    (page.folder / "empty").mkdir()
    page.drop(page.folder / "empty")
    assert "is a .rig file" in page.text(".failed")


@needs_folders
def test_an_artifact_that_a_drop_withholds_is_named(page):
    for name in ("a.rig", "<i>|walk.rig"):
        out = page.write(f"out/{name}", rigs.triangle()).parent
    assets = [{"artifact": name} for name in ("a.rig", "<i>|walk.rig", None)]
    (out / "manifest.json").write_text(json.dumps({"assets": assets}))
    page.drop(out)
    assert "out/<i>|walk.rig" in page.text("aside")  # In the note, or in the list if this browser hands it over.
    page.opening(page.browser.pick, "#folder", out)
    assert (len(page.browser.evaluate(LISTED)), page.browser.texts("#missing")) == (2, [])
    (out / "manifest.json").write_text("[")
    page.drop(out)
    assert page.browser.texts("#missing, .failed") == []


@needs_folders
def test_a_folder_is_picked(page, out):
    page.opening(page.browser.pick, "#folder", out)
    assert (page.browser.texts(".failed"), page.browser.evaluate(LISTED)) == ([], IN_OUT)


def test_one_of_several_artifacts_is_chosen_and_its_clips_are_listed_from_the_top(page):
    gltf = rigs.limb(2, rings=2, sides=3)
    gltf.json["animations"] *= 40
    page.opening(page.browser.pick, "#files", page.write("b.rig", gltf), page.write("a.rig", gltf))
    assert page.text("h1") == "a.rig"
    page.browser.focus("#artifacts")
    scroll = "document.getElementById('sidebar').scrollTop"
    assert page.browser.evaluate(f"{scroll} = 500; {scroll}") == 500
    page.opening(page.browser.press, "ArrowDown")
    assert (page.text("h1"), page.browser.evaluate(scroll)) == ("b.rig", 0)


def test_a_joint_of_two_skins_counts_once(page):
    gltf = rigs.limb(3)
    gltf.node("other", mesh=0, skin=gltf.skin([0, 1, 2], np.tile(np.eye(4), (3, 1, 1))))
    page.drop_compiled(gltf)
    assert ", 3 joints in 2 skins" in page.text("#status")


def test_a_file_without_a_mesh_says_so_and_shows_its_bones(page):
    page.drop(golden.artifact_path("no_mesh"))
    assert page.text("#status").startswith("Clips only: 1 clip for ")
    assert 0 < page.view("bones")[1].mean() < 0.02


@pytest.mark.parametrize("names", [["a.glb"], ["a.gltf"], ["a.bin", "a.gltf"]])
def test_a_source_says_that_it_must_be_compiled(page, names):
    contents = {"a.glb": rigs.triangle().glb(), "a.gltf": b'{"asset": {"version": "2.0"}}', "a.bin": b"\0"}
    for name in names:
        (page.folder / name).write_bytes(contents[name])
    page.drop(*(page.folder / name for name in names))
    assert "compile it" in page.text(".failed")


def test_it_draws_again_after_a_lost_context(page):
    page.drop_compiled(rigs.crate(clip=False))
    before, _ = page.view()
    extension = "document.getElementById('view').getContext('webgl2').getExtension('WEBGL_lose_context')"
    page.browser.evaluate(f"window.lose = {extension}; lose.loseContext()")
    page.browser.until("document.getElementById('lost').checkVisibility()")
    page.browser.evaluate("lose.restoreContext()")
    page.browser.until("!document.getElementById('lost').checkVisibility()")
    assert np.abs(page.view()[0] - before).mean() < 0.1
    page.browser.events.clear()  # three.js logs both events.


def test_an_older_browser_on_plain_http(page):
    page.browser.evaluate("delete Crypto.prototype.subtle; delete window.createImageBitmap")
    page.drop_compiled(rigs.crate(clip=False))
    assert page.browser.evaluate("crypto.subtle") is None
    assert shows_the_checks(page)


@needs_folders
def test_a_browser_without_file_handles_reads_a_dropped_folder_too(page, out):
    """Chromium does so only for a page from a server."""
    handler = partial(SimpleHTTPRequestHandler, directory=outside.ROOT / "web" / "example")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            page.browser.visit(f"http://127.0.0.1:{server.server_port}/")
        finally:
            server.shutdown()
    page.browser.events.clear()
    page.browser.evaluate("delete DataTransferItem.prototype.getAsFileSystemHandle")
    (out / "props" / "crate.rig").write_bytes(b"")  # So that a new page need not compile its shaders.
    page.drop(out)
    assert page.browser.evaluate(LISTED) == IN_OUT
