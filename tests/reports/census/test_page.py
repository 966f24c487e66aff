import base64
import io
import math

import numpy as np
import pytest
from PIL import Image, ImageSequence

from rigc import read_artifact
from rigc.formats.errors import SetupError
from rigc.formats.text import printable
from rigc.jobs.review import inspection
from rigc.reports.output.sizes import format_size
from support import builds, rigs
from support.browser import open_browser
from support.drawing import shared_renderer
from support.gltf_builder import Track
from support.project import AWKWARD_NAMES, awkward_model, workspace
from support.tab import PHONE

here = pytest.fixture(workspace)

WINDOW = 1400, 700
NAMES = "[...document.querySelectorAll('.name')].filter((name) => name.offsetParent).map((name) => name.textContent)"
TEXT = "document.body.innerText"


@pytest.fixture(scope="module")
def browser():
    with open_browser() as tab:
        yield tab


@pytest.fixture
def page(here, browser):
    """Writes the page and opens it. It must load nothing else and log no error."""

    def show(*flags, status=0):
        result = here.run("inspect", "--html", "report.html", *flags, status=status)
        browser.open(here.folder / "report.html")
        return result

    browser.resize(*WINDOW)
    yield show
    assert browser.problems() == []
    loaded = {url.partition("#")[0] for url in browser.requests() if not url.startswith("data:")}
    assert loaded <= {(here.folder / "report.html").resolve().as_uri()}


@pytest.fixture
def drawing(monkeypatch):
    renderer = shared_renderer()
    monkeypatch.setattr(inspection, "_renderer", lambda: renderer)


def choose(browser, control, value):
    element = f"document.getElementById('{control}')"
    event = "change" if control == "show" else "input"
    browser.evaluate(f"{element}.value = '{value}'; {element}.dispatchEvent(new Event('{event}'))")
    return browser.evaluate(NAMES)


def follow_tile(browser, label):
    browser.click("a.tile", label)
    browser.until("document.getElementById('show').value !== 'all'")
    return browser.evaluate(NAMES)


def small_limb(**options):
    return rigs.limb(rings=2, sides=3, **options)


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
    assert "no budgets" not in browser.evaluate(TEXT)

    browser.click("thead button", "triangles")
    assert browser.evaluate(NAMES) == ["big.glb", "a10.glb", "a9.glb", "c.glb"]
    browser.press("Enter")
    assert browser.evaluate(NAMES) == ["c.glb", "a9.glb", "a10.glb", "big.glb"]
    bars = "[...document.querySelectorAll('.bar')].map((b) => [b.classList[1], b.firstChild.style.width])"
    assert browser.evaluate(bars) == [["within", "50%"], ["within", "6%"], ["within", "64%"], ["over", "100%"]]

    assert choose(browser, "filter", "SPIN") == ["a9.glb"]
    choose(browser, "filter", "")
    assert choose(browser, "show", "errors") == ["c.glb", "big.glb"]
    assert choose(browser, "show", "over") == ["big.glb"]
    assert "824 over the budget" not in browser.evaluate(TEXT)
    browser.click(".name")
    assert "824 over the budget" in browser.evaluate(TEXT)


def test_it_opens_in_the_order_asked_for_and_a_row_unfolds_within_the_window(here, browser, page):
    here.configure("budget = { skin_joints = 9, influences = 1, texture_size = 9, drawn_triangles = 9, vertices = 9 }")
    here.build({"a.glb": rigs.crate(), "b.glb": rigs.limb()}, status=1)
    page("--no-pictures", "--sort", "drawn_vertices")
    assert browser.evaluate(NAMES) == ["b.glb", "a.glb"]
    browser.click(".name")
    assert browser.box(".panel")["right"] < WINDOW[0] < browser.box("#assets")["right"]
    browser.evaluate("scrollTo(9999, 0)")
    assert browser.box(".name")["left"] >= 0


def test_a_repair_shows_though_the_baseline_hides_its_warning(here, browser, page):
    heavy = small_limb(clip=False, JOINTS_0=np.zeros((8, 4), np.uint16), WEIGHTS_0=np.float32([[2, 0, 0, 0]] * 8))
    here.configure('baseline = "known.json"\noptions.fit = true')
    here.build({"heavy.glb": heavy, "sound.glb": small_limb()}, "--no-baseline")
    here.run("validate", "--write-baseline", "known.json")
    page("--no-pictures")
    distance = f"{math.hypot(2, 0.25):.3g} m"  # Weights of 2 had put the top of the tube twice as far from the origin.
    assert follow_tile(browser, "repaired") == ["heavy.glb"]
    assert browser.texts(".badge") == [f"repaired, {distance}", "1 accepted"]
    browser.click(".name")
    assert f"ACCESSOR_WEIGHTS_NON_NORMALIZED: vertices moved by up to {distance}" in browser.texts("dd")
    assert "exact" not in browser.texts("dd")


@pytest.mark.parametrize("paths", [[], ["out"], ["models"]])
def test_a_refused_source_has_a_row_with_its_findings(here, browser, page, paths):
    here.configure()
    here.build({"bad.glb": builds.bad_weights(), "good.glb": small_limb()}, status=1)
    (finding,) = here.json("validate", "models/bad.glb", status=1)["assets"][0]["findings"]
    page("--no-pictures", *paths, status=int(paths == ["models"]))
    assert browser.texts(".tile.error") == ["errors1", "refused1"]
    assert follow_tile(browser, "refused") == ["bad.glb"]
    browser.focus(".asset button")
    browser.press("Enter")
    (shown,) = browser.texts(".findings li")
    assert all(finding[part] in shown for part in ("code", "message", "pointer", "hint"))
    assert browser.texts("dd") == ["--fit"]


def test_every_kind_of_budget_counts_as_over_with_a_baseline_too(here, browser, page):
    budgets = {
        "clip": 'budget.required_clips = ["run"]',
        "error": 'budget.measured_error = "0.0001%"\noptions.tolerance = "1%"',
        "joint": 'budget.required_joints = ["hand"]',
        "triangles": "budget.triangles = 2",
    }
    overrides = "".join(f'[[override]]\nmatch = "{name}.glb"\n{rule}\n' for name, rule in budgets.items())
    here.configure(f'baseline = "known.json"\n{overrides}')
    here.build({f"{name}.glb": small_limb() for name in [*budgets, "within"]}, "--no-baseline", status=1)
    here.run("validate", "--write-baseline", "known.json")
    for flags, errors in (["--no-baseline"], "errors4"), ([], "errors0"):
        page("--no-pictures", *flags)
        assert errors in browser.texts(".tile")
        assert follow_tile(browser, "over budget") == [f"{name}.glb" for name in budgets]
        assert len(browser.texts(".excess")) == 2
    browser.click(".name", "triangles")
    assert "Accepted by the baseline: BUDGET_TRIANGLES triangles: 6 is 4 over" in browser.evaluate(TEXT)


def test_the_view_is_in_the_address_and_comes_back(here, browser, page):
    here.configure("budget.triangles = 10")
    here.build({"a1.glb": rigs.crate(), "a2.glb": rigs.limb(), "a3.glb": small_limb(), "c.glb": rigs.limb()}, status=1)
    page("--no-pictures")
    browser.click("thead button", "triangles")
    browser.focus("#filter")
    browser.press("a", "Tab", *["ArrowDown"] * 4)
    assert browser.evaluate("location.hash") == "#show=over&q=a&sort=triangles"
    choose(browser, "filter", "a1")
    browser.visit("about:blank")
    browser.back()
    controls = "[document.getElementById('show').value, document.getElementById('filter').value]"
    assert (browser.evaluate(NAMES), browser.evaluate(controls)) == (["a1.glb"], ["over", "a1"])
    browser.open(here.folder / "report.html", "#show=over&sort=triangles")
    assert browser.evaluate(NAMES) == ["a2.glb", "c.glb", "a1.glb"]
    browser.open(here.folder / "report.html", "#sort=nothing&show=nothing&reverse=1")
    assert browser.evaluate(NAMES) == ["c.glb", "a3.glb", "a2.glb", "a1.glb"]


def test_a_tile_lists_the_files_that_it_counts_and_keeps_the_order(here, browser, page):
    here.configure("options.fit = true\nbudget.triangles = 200")
    models = {"a.glb": rigs.limb(rings=33), "b.glb": rigs.limb(rings=65), "c.glb": builds.bad_weights()}
    here.build(models, status=1)
    page("--no-pictures")
    browser.click("thead button", "triangles")
    assert follow_tile(browser, "errors") == ["b.glb", "a.glb"]
    page("--no-pictures")
    assert follow_tile(browser, "warnings") == ["c.glb"]
    browser.click("a.tile", "files")
    browser.until(f"{NAMES}.length === 3")


def test_focus_stays_clear_of_the_heading_and_sorting_returns_to_the_top(here, browser, page):
    data = here.artifact("out/0.rig", small_limb()).read_bytes()
    for number in range(1, 30):
        here.write(f"out/{number}.rig", data)
    browser.resize(1400, 300)
    page("--no-pictures", "out")
    browser.focus(".asset button", "29.rig")
    for _ in range(8):
        browser.press("Tab", shift=True)
        assert browser.box(":focus")["top"] >= browser.box("#assets th")["bottom"]
    browser.click("#assets thead button", "triangles")
    assert browser.box("#assets th")["bottom"] <= browser.box(".name")["top"] < 200


def test_an_unfolded_row_hides_nothing_at_any_width(here, browser, page):
    gltf = rigs.crate(normal_map=True)
    gltf.json["animations"] *= 40
    here.build({f"{'long_' * 12}name.glb": gltf}, "--glb", "plain", "--textures", "webp")
    page("--no-pictures", "out")
    browser.click(".name")
    assert browser.texts(".panel td[data-label=clip]") == ["spin"] * 40
    assert browser.texts("td[data-label=travel]") == ["0 m"] * 40
    assert set(browser.texts("td[data-label=slots]")) == {"normal", "baseColor"}
    assert [len(browser.texts(f".panel td[data-label='{label}']")) for label in ("GPU bytes", "codec")] == [2, 2]
    (glb,) = here.folder.glob("out/*.glb")
    assert browser.texts(".asset [data-label='GLB bytes']") == [format_size(glb.stat().st_size)]
    inside = "[...document.querySelectorAll('.panel *')].filter((each) => each.checkVisibility() && each.textContent)"
    for width, height in (WINDOW, (800, 700), PHONE):
        browser.resize(width, height)
        boxes = browser.evaluate(f"{inside}.map((each) => each.getBoundingClientRect().toJSON())")
        assert all(box["width"] > 5 and box["right"] <= width for box in boxes)
        assert not browser.evaluate(f"{inside}.some((each) => getComputedStyle(each).overflowY !== 'visible')")
    assert browser.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
    assert browser.box(".asset")["height"] < PHONE[1] / 2  # The name and every figure.


def test_levels_are_listed_and_a_simplified_model_is_not_exact(here, browser, page):
    here.build({"a.glb": rigs.limb(clip=False, sides=48)}, "--simplify", "5mm", "--lods", "5cm")
    model = read_artifact(here.folder / "out" / "a.rig").model
    page("--no-pictures", "out")
    browser.click(".name")
    triangles = [str(len(each.triangles)) for each in (model.geometry, *model.geometry.levels)]
    assert browser.texts(".panel td[data-label=triangles]") == triangles
    assert len(triangles) == 2
    assert "nothing is rounded, but simplifying moved the surface by up to " in browser.evaluate(TEXT)


def test_an_html_name_gets_the_page_which_says_that_it_has_no_budgets(here, browser, page):
    here.build({"a.glb": small_limb()})
    assert here.run("inspect", "out", "-o", "report.html", "--no-pictures").stdout == ""
    browser.open(here.folder / "report.html")
    assert browser.texts(".notice") == ["This page has no budgets: no rigc.toml was read (`rigc init`)."]
    assert "gets plain text" in here.run("validate", "out", "-o", "other.html").stderr


def test_where_the_bytes_go(here, browser, page):
    gltf = rigs.limb(textured=True)
    here.build({"a.glb": gltf})
    page("--no-pictures", "out")
    image = format_size(gltf.json["bufferViews"][gltf.json["images"][0]["bufferView"]]["byteLength"])
    source, output = ((here.folder / name).stat().st_size for name in ("models/a.glb", "out/a.rig"))
    rows = browser.texts(".shares tr")
    assert rows[3].startswith(f"images{image}")
    assert rows[5] == f"total{format_size(source)}{format_size(output)}{output / source:.0%}"
    here.write("models/a.glb", rigs.crate())  # It is no longer the artifact's source.
    page("--no-pictures", "out")
    assert browser.texts(".shares tr")[-1] == f"total{format_size(output)}"


def test_a_long_clip_plays_its_start_at_speed_and_an_unknown_clip_is_named(here, browser, page, drawing):
    gltf = small_limb(clip=False)
    gltf.clip("stroll", Track(0, "translation", [0, 60], [[0, 0, 0], [60, 0, 0]]))
    here.build({"a.glb": gltf})
    notice = "--clip 'strol1' matches no clip that moves (did you mean 'stroll'?)."
    assert notice in page("out", "--clip", "strol1").stderr
    assert notice in browser.texts(".notice")
    source = browser.evaluate("document.querySelector('.moving').src.split(',')[1]")
    frames = ImageSequence.all_frames(Image.open(io.BytesIO(base64.b64decode(source))))
    milliseconds = [frame.info["duration"] for frame in frames]
    assert (sum(milliseconds), max(milliseconds)) == (2000, 67)
    browser.click(".name")
    assert browser.texts("figcaption") == ["stroll, the first 2 s of 60 (no clip matches 'strol1')"]


def test_pictures_show_the_model_and_the_preview_moves(here, browser, page, drawing):
    here.configure()
    here.build({"a.glb": rigs.limb(textured=True)})
    page()
    images = "[...document.images].map((image) => [image.naturalWidth, image.checkVisibility()])"
    assert browser.evaluate(images) == [[192, True], [192, False]]
    browser.focus("#assets > thead th:last-child button")
    browser.press("Tab")
    assert browser.evaluate(images) == [[192, True], [192, True]]
    browser.click("#play")
    assert browser.evaluate(images) == [[192, True], [192, True]]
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
    for kind in ("clip", "material", "texture"):
        cells = f"[...document.querySelectorAll('.panel td[data-label={kind}]')].map((cell) => cell.textContent)"
        assert set(map(printable, AWKWARD_NAMES)) <= set(browser.evaluate(cells))
    assert "<b>$title&'.glb" in browser.evaluate(NAMES)
    assert browser.evaluate("[document.scripts.length, document.querySelectorAll('img, table b, li i').length]") == [
        1,
        0,
    ]
    assert "'<i>x</i>' is missing" in browser.evaluate("document.body.textContent")
    assert browser.evaluate("document.title").endswith(": census")
