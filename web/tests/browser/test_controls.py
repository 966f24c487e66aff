"""The example page's controls, by mouse and by keyboard."""

import re

import numpy as np
import pytest

from support import outside, rigs
from support.gltf_builder import Track
from support.tab import PHONE

TIME = "document.getElementById('time').valueAsNumber"


def extent(mask):
    """Width and height, in pixels."""
    return np.array([np.ptp(np.flatnonzero(mask.any(axis=axis))) for axis in (0, 1)])


def is_whole(mask):
    return mask.any() and not (mask[[0, -1]].any() or mask[:, [0, -1]].any())


def is_playing(browser):
    """From three samples, since on a busy machine two can lie a whole round of the clip apart."""
    times = set()
    for _ in range(3):
        times.add(browser.evaluate(TIME))
        browser.drawn()
    return len(times) > 1


def red_limb(**options):
    gltf = rigs.limb(**options)
    gltf.json["meshes"][0]["primitives"][0]["material"] = gltf.material(color=[1, 0, 0, 1])
    return gltf


def test_pause_step_and_scrub_by_mouse(page, browser):
    page.drop_compiled(rigs.limb())
    page.hold("bend")
    straight = extent(page.view()[1])
    browser.click("#pause", "Play")
    assert is_playing(browser)
    browser.click("#pause", "Pause")
    assert not is_playing(browser)
    page.seek(0)
    browser.click("#time", along=0.5)
    assert browser.evaluate(TIME) == pytest.approx(0.5, abs=0.02)
    browser.click("#time", along=0.99)
    assert page.text("#clock") == "1.00 / 1.00 s"
    assert extent(page.view()[1])[0] > 1.8 * straight[0]  # The last pose, not the first of the next round.
    for button, seconds in (("#step-back", 29 / 30), ("#step-on", 1), ("#step-on", 0), ("#step-on", 1 / 30)):
        browser.click(button)
        assert browser.evaluate(TIME) == pytest.approx(seconds)
    browser.until("document.activeElement === document.body")
    browser.press(" ")  # It does not press the button that was last clicked.
    assert is_playing(browser)
    page.seek(0)


def test_pause_step_and_scrub_by_keyboard(page, browser):
    page.drop_compiled(rigs.limb())
    browser.focus("#clips input")
    browser.press("ArrowDown")
    assert is_playing(browser)
    browser.press(" ")
    assert not is_playing(browser)
    browser.focus("#pause")
    browser.press("Tab", "Tab", "Tab", "Home", "ArrowRight", "ArrowRight", ".", ",", ".")
    assert page.text("#clock") == "0.10 / 1.00 s"
    browser.focus("#pause")
    browser.press(" ")  # Once, though both the button and the page listen for it.
    assert is_playing(browser)
    page.seek(0)


def test_focus_that_moves_straight_after_a_click_is_kept(page, browser):
    page.drop_compiled(rigs.limb(clip=False))
    click = "document.getElementById('reset-view').dispatchEvent(new MouseEvent('click', {bubbles: true, detail: 1}))"
    browser.evaluate(f"{click}; document.getElementById('view').focus(); new Promise((done) => setTimeout(done))")
    assert browser.evaluate("document.activeElement.id") == "view"


def test_speed(page, browser):
    gltf = rigs.limb(clip=False)
    gltf.clip("long", Track(0, "translation", [0, 1000], [[0, 0, 0], [0.1, 0, 0]]))
    page.drop_compiled(gltf)
    browser.click("#clips label", "long")
    sample = f"new Promise((done) => requestAnimationFrame((now) => done([now / 1000, {TIME}])))"
    browser.focus("#speed")
    for key, speed in (("ArrowUp", 0.5), ("ArrowDown", 1)):
        browser.press(key)
        frames, clip = np.subtract(browser.evaluate(sample), browser.evaluate(sample))
        assert clip / frames == pytest.approx(speed, rel=0.01)
    page.seek(0)


def test_a_morph_slider_follows_the_clip_until_it_is_moved(page, browser):
    page.drop_compiled(rigs.limb(morph=True))
    page.hold("bend")
    thin = page.view()[1].sum()
    browser.click("summary", "Morphs")
    page.seek(0.5)
    assert page.text("#morph-sliders label") == "bulge0.50"
    browser.focus("#morph-sliders input")
    browser.press("End")
    page.seek(0)
    assert page.view("morph")[1].sum() / thin == pytest.approx(2, abs=0.25)  # "bulge" doubles the radius.
    browser.click("#morph-sliders input", along=0.5)
    assert page.view()[1].sum() / thin == pytest.approx(1.5, abs=0.2)
    browser.click("#reset-morphs")
    assert (page.view()[1].sum(), page.text("#morph-sliders label")) == (thin, "bulge0.00")


def test_morphs_of_one_name_share_a_slider(page, browser):
    gltf = rigs.crate(clip=False)
    gltf.node("twin", mesh=0)
    page.drop_compiled(gltf)
    assert browser.texts("#morph-sliders label") == ["tall0.00", "lean0.00"]
    del gltf.json["meshes"][0]["extras"]
    page.drop_compiled(gltf)
    assert browser.texts("#morph-sliders span:first-child") == ["crate 0", "crate 1", "twin 0", "twin 1"]


def test_the_skeleton_shows_through_the_mesh(page, browser):
    page.drop_compiled(rigs.limb(3))
    plain, limb = page.view()
    browser.click("label", "Skeleton")
    bones = np.abs(page.view("skeleton")[0] - plain).max(axis=2) > 30
    assert limb[bones].all()
    assert extent(bones)[1] / extent(limb)[1] == pytest.approx(2 / 3, abs=0.1)  # The last joint is 1 m from the end.
    browser.focus("#skeleton")
    browser.press(" ")
    assert (page.view()[0] == plain).all()


@pytest.mark.parametrize("metres", [0.9, 40])
def test_a_character_that_travels_stays_in_view_and_large(page, metres):
    gltf = red_limb(clip=False)
    gltf.clip("dash", Track(0, "translation", [0, 1], [[0, 0, 0], [metres, 0, 0]]))
    page.drop_compiled(gltf)
    page.hold("dash")
    for share in (0.02, 1):
        page.seek(share)
        pixels, _ = page.view(f"dash-{metres}")
        limb = pixels[..., 0] > pixels[..., 2] + 60
        assert is_whole(limb)
        assert extent(limb)[1] > 0.6 * len(limb)


def test_root_motion_is_put_back(page, browser):
    gltf = red_limb(clip=False)
    gltf.clip("walk", Track(0, "translation", [0, 1], [[0, 0, 0], [0.9, 0, 0]]))
    page.drop_compiled(gltf, in_place=("walk",))
    assert browser.texts("#root-motion-label") == []  # The rest pose has none.
    page.hold("walk")

    def pixels_crossed():
        places = []
        for share in (0, 1):
            page.seek(share)
            places.append(np.nonzero(page.view()[1])[1].mean())
        return places[1] - places[0]

    assert pixels_crossed() == 0
    browser.click("label", "Root motion")
    assert pixels_crossed() > 50
    browser.click("label", "Root motion")
    page.seek(0)


def test_a_level_of_detail_is_chosen(page, browser):
    """A distance of a fifth of the radius leaves a round tube with few sides, and so thinner."""
    page.drop_compiled(rigs.limb(clip=False, sides=48), lods=("5cm",))
    browser.drawn()  # The automatic level is named once it has been drawn.
    automatic, full, level = browser.evaluate("[...document.getElementById('level').options].map((each) => each.text)")
    assert (automatic, full) == ("Automatic: full", "Full: 768 triangles")
    triangles, millimetres = re.fullmatch(r"Level 1: (\d+) triangles, (.*) mm", level).groups()
    assert int(triangles) < 384
    assert 0 < float(millimetres) <= 50
    areas = []
    for key in ("ArrowDown", "ArrowDown", "Home"):
        browser.focus("#level")
        browser.press(key)
        areas.append(page.view()[1].sum())
    assert areas[0] == areas[2] > 1.01 * areas[1]
    browser.focus("canvas")
    browser.press(*"-" * 18)
    browser.until("document.getElementById('level').value === 'Automatic: level 1'")


def test_the_view_is_moved_and_reset(page, browser):
    page.drop_compiled(rigs.crate(clip=False))
    home, crate = page.view()

    def has_moved():
        return np.abs(page.view()[0] - home).mean() > 1

    browser.drag((450, 200), (500, 220))
    assert has_moved()
    browser.click("#reset-view")
    assert not has_moved()
    for key, shift in (("ArrowLeft", False), ("ArrowUp", True)):
        browser.focus("canvas")
        browser.press(key, shift=shift)
        assert has_moved()
        browser.press("r")
    browser.focus("canvas")
    browser.press("-")
    assert crate.sum() / page.view()[1].sum() == pytest.approx(1.2**2, rel=0.06)


def test_it_frames_again_at_a_phones_width_where_every_control_fits(page, browser, resize):
    page.drop_compiled(rigs.crate())
    resize(300, 900)
    _, crate = page.view()
    assert is_whole(crate)
    assert extent(crate)[0] > 150
    resize(*PHONE)
    page.hold("spin")
    for control in ("#pause", "#step-on", "#time", "#clock", "#speed", "#reset-view", "#files", "summary"):
        box = browser.box(control)
        assert 0 <= box["left"] < box["right"] <= PHONE[0]
        assert box["bottom"] <= PHONE[1]
    assert browser.box("#time")["width"] > 300


def test_a_character_waves_in_light_or_dark_as_the_system_is(page, browser):
    page.drop_compiled(outside.ROOT / "examples" / "explorer.glb", "explorer.rig")
    _, at_rest = page.view()
    page.hold("wave")
    page.seek(0.3)
    assert np.mean(page.view()[1] != at_rest) > 0.005
    browser.prefer("dark")
    dark = np.median(browser.pixels("wave"))
    browser.prefer("light")
    assert dark < 70 < 170 < np.median(browser.pixels())
