import base64
import io

import numpy as np
import pytest
from PIL import Image

from rigc.formats.errors import SetupError
from rigc.formats.text import printable
from rigc.jobs.review import inspection
from support import builds, rigs
from support.browser import open_browser
from support.drawing import shared_renderer
from support.project import AWKWARD_NAMES, awkward_model, workspace

here = pytest.fixture(workspace)

NAMES = "[...document.querySelectorAll('.name')].filter((name) => name.offsetParent).map((name) => name.textContent)"


@pytest.fixture(scope="module")
def browser():
    with open_browser() as tab:
        yield tab


@pytest.fixture
def page(here, browser):
    """Writes the page and opens it. It must load nothing else and log no error."""

    def show(*flags):
        result = here.run("inspect", "--html", "report.html", *flags)
        browser.open(here.folder / "report.html")
        return result

    yield show
    assert browser.heard("Runtime.exceptionThrown", "Log.entryAdded") == []
    urls = [request["request"]["url"] for request in browser.heard("Network.requestWillBeSent")]
    assert [url for url in urls if not url.startswith("data:")] == [(here.folder / "report.html").resolve().as_uri()]


def choose(browser, control, value, event):
    element = f"document.getElementById('{control}')"
    browser.evaluate(f"{element}.value = '{value}'; {element}.dispatchEvent(new Event('{event}'))")
    return browser.evaluate(NAMES)


def test_sorting_filtering_budgets_and_findings(here, browser, page):
    here.configure("[budget]\ntriangles = 200\n[folder_budget]\ndraw_calls = 6")
    models = {
        "a10.glb": rigs.limb(),
        "a9.glb": rigs.crate(),
        "big.glb": rigs.limb(rings=65),
        "c.glb": builds.bad_weights(),
    }
    here.build(models, status=1)
    page("--no-pictures")
    assert browser.evaluate(NAMES) == ["a9.glb", "a10.glb", "big.glb", "c.glb"]

    click = "[...document.querySelectorAll('thead button')].find((b) => b.textContent == 'triangles').click();"
    assert browser.evaluate(click + NAMES) == ["big.glb", "a10.glb", "a9.glb", "c.glb"]
    assert browser.evaluate(click + NAMES) == ["c.glb", "a9.glb", "a10.glb", "big.glb"]
    bars = "[...document.querySelectorAll('.bar')].map((b) => [b.classList[1], b.firstChild.style.width])"
    assert browser.evaluate(bars) == [["within", "50%"], ["within", "6%"], ["within", "64%"], ["over", "100%"]]

    assert choose(browser, "filter", "SPIN", "input") == ["a9.glb"]
    choose(browser, "filter", "", "input")
    assert choose(browser, "show", "errors", "change") == ["c.glb", "big.glb"]
    assert choose(browser, "show", "over", "change") == ["big.glb"]
    assert "824 over the budget" not in browser.evaluate("document.body.innerText")
    browser.evaluate("document.querySelector('tbody:not([hidden]) button').click()")
    assert "824 over the budget" in browser.evaluate("document.body.innerText")


def test_it_opens_in_the_order_asked_for_and_a_row_unfolds_within_the_window(here, browser, page):
    here.configure("budget = { skin_joints = 9, influences = 1, texture_size = 9, drawn_triangles = 9, vertices = 9 }")
    here.build({"a.glb": rigs.crate(), "b.glb": rigs.limb()}, status=1)
    page("--no-pictures", "--sort", "drawn_vertices")
    assert browser.evaluate(NAMES) == ["b.glb", "a.glb"]
    browser.evaluate("document.querySelector('tbody button').click()")
    right = "document.querySelector('{}').getBoundingClientRect().right".format
    assert browser.evaluate(right(".panel")) < browser.evaluate("innerWidth") < browser.evaluate(right("#assets"))


def test_pictures_show_the_model_and_the_preview_moves(here, browser, page, monkeypatch):
    renderer = shared_renderer()
    monkeypatch.setattr(inspection, "_renderer", lambda: renderer)
    here.configure()
    here.build({"a.glb": rigs.limb(textured=True)})
    page()
    images = "[...document.images].map((image) => [image.naturalWidth, image.checkVisibility()])"
    assert browser.evaluate(images) == [[192, True], [192, False]]
    assert browser.evaluate(f"document.getElementById('play').click(); {images}") == [[192, True], [192, True]]
    sources = browser.evaluate("[...document.images].map((image) => image.src.split(',')[1])")
    still, moving = (Image.open(io.BytesIO(base64.b64decode(source))) for source in sources)
    assert np.asarray(still.convert("L")).std() > 10
    first = np.asarray(moving.convert("L"), int)
    moving.seek(moving.n_frames - 1)
    assert (np.abs(np.asarray(moving.convert("L")) - first) > 30).sum() > 300
    opened = "document.querySelector('tbody button').click(); document.querySelector('figure')"
    assert browser.evaluate(f"{opened}.innerText").strip() == "bend"


def test_without_an_adapter_it_says_so(here, browser, page, monkeypatch):
    def no_adapter():
        raise SetupError("no graphics adapter was found")

    monkeypatch.setattr("rigc.verifier.renderer.device.adapter_name", no_adapter)
    here.configure()
    here.build({"a.glb": rigs.limb()})
    assert "no pictures: no graphics adapter" in page().stderr
    assert "no pictures: no graphics adapter" in browser.evaluate("document.body.innerText")
    assert browser.evaluate("document.images.length") == 0


def test_names_stay_text(here, browser, page):
    here.configure('budget.required_clips = ["<i>x</i>"]')
    models = {f"{number}{copy}.glb": awkward_model(name) for number, name in enumerate(AWKWARD_NAMES) for copy in "ab"}
    here.build(models | {"<b>$title&'.glb": rigs.limb()}, status=1)
    page("--no-pictures")
    chips = browser.evaluate("[...document.querySelectorAll('.chip')].map((chip) => chip.firstChild.data)")
    assert {f"{printable(name)} " for name in AWKWARD_NAMES} <= set(chips)
    assert "<b>$title&'.glb" in browser.evaluate(NAMES)
    assert browser.evaluate("[document.scripts.length, document.querySelectorAll('img, table b, li i').length]") == [
        1,
        0,
    ]
    assert "'<i>x</i>' is missing" in browser.evaluate("document.body.textContent")
    assert browser.evaluate("document.title").endswith(": census")
