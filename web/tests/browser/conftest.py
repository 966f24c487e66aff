"""The example page, opened from its folder. One browser and one load of the page serve every test."""

import numpy as np
import pytest

from support import outside
from support.browser import open_browser
from support.compiling import compiled

PAGE = outside.ROOT / "web" / "example" / "index.html"
WINDOW = 720, 440  # The narrowest layout with a sidebar, since software draws it.


@pytest.fixture(scope="session")
def browser():
    with open_browser() as browser:
        browser.resize(*WINDOW)
        browser.prefer("light")
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    """It must load nothing from elsewhere and log nothing."""
    if browser.evaluate("location.protocol") != "file:":
        browser.open(PAGE)
    browser.events.clear()
    yield Page(browser, tmp_path)
    assert {address.partition(":")[0] for address in browser.requests()} <= {"file", "data", "blob"}
    assert browser.problems() == []


@pytest.fixture
def resize(browser):
    yield browser.resize
    browser.resize(*WINDOW)


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def write(self, name, source, **options):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(compiled(source, **options).artifact)
        return path

    def opening(self, action, *arguments):
        """Do what opens a model, and wait for it. It then shows its rest pose, which is drawn only once."""
        status = "document.getElementById('status').textContent"
        self.browser.evaluate(f"{status} = 'Opening'")
        action(*arguments)
        self.browser.until(f"!{status}.startsWith('Opening')")
        self.started = self.browser.texts("#clips label:has(:checked)")
        self.browser.evaluate("document.querySelector('#clips input')?.click()")

    def drop(self, *paths):
        self.opening(self.browser.drop, *paths)

    def drop_compiled(self, source, name="model.rig", **options):
        self.drop(self.write(name, source, **options))

    def hold(self, clip):
        """Choose the clip, and pause it at its start."""
        self.browser.click("#clips label", clip)
        self.seek(0)

    def seek(self, share):
        slider = "document.getElementById('time')"
        self.browser.evaluate(f"{slider}.value = {share} * {slider}.max; {slider}.dispatchEvent(new Event('input'))")

    def text(self, selector):
        (text,) = self.browser.texts(selector)
        return text

    def view(self, name=None):
        """The canvas's pixels without the tools that lie on it, and which of them are not its background."""
        self.browser.evaluate("document.activeElement.blur()")
        self.browser.drawn()
        pixels = self.browser.pixels(name)
        background = pixels[self._area("canvas")][0, 0].copy()
        pixels[self._area("#view-tools", 1)] = background
        pixels = pixels[self._area("canvas")]
        return pixels, np.abs(pixels - background).max(axis=2) > 8

    def _area(self, selector, margin=-1):
        box = {side: round(place) for side, place in self.browser.box(selector).items()}
        return np.s_[box["top"] - margin : box["bottom"] + margin, box["left"] - margin : box["right"] + margin]
