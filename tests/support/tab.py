"""What a test can do with a browser tab, whichever browser it is in."""

import io
import json
import os
from pathlib import Path

import numpy as np
from PIL import Image

PATIENCE_SECONDS = 120  # Beside other work, software takes 15 s to draw after a lost context.
DESKTOP, PHONE = (1000, 620), (390, 760)

_UNTIL = """new Promise((done, fail) => {{
  const end = performance.now() + {milliseconds};
  (function look() {{
    if ({condition}) done();
    else if (performance.now() > end) fail(new Error("it never came true"));
    else setTimeout(look, 5);
  }})();
}})"""


def element(selector, text=""):
    """A script for the first visible element that matches the selector and holds the text."""
    matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
    return f"{matches}.find((each) => each.checkVisibility() && each.textContent.includes({json.dumps(text)}))"


class Tab:
    """A subclass has `visit`, `back`, `evaluate`, `screenshot`, `resize`, `prefer`, `drag`, `press`, `pick` and `drop`,
    and gives the page's `problems` and `requests`. Input is real: it goes through hit testing and focus."""

    def open(self, path, fragment=""):
        self.visit(path.resolve().as_uri() + fragment)

    def until(self, condition):
        self.evaluate(_UNTIL.format(condition=condition, milliseconds=PATIENCE_SECONDS * 1000 // 2))

    def drawn(self):
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))")

    def texts(self, selector):
        """Those of the visible elements."""
        visible = f"[...document.querySelectorAll({json.dumps(selector)})].filter((each) => each.checkVisibility())"
        return self.evaluate(f"{visible}.map((each) => each.textContent.trim())")

    def box(self, selector, text=""):
        return self.evaluate(f"{element(selector, text)}.getBoundingClientRect().toJSON()")

    def focus(self, selector, text=""):
        self.evaluate(f"{element(selector, text)}.focus()")

    def click(self, selector, text="", along=0.5):
        """`along` is a share of the element's width."""
        box = self.box(selector, text)
        if box["top"] < 0 or box["bottom"] > self.evaluate("innerHeight"):
            self.evaluate(f"{element(selector, text)}.scrollIntoView({{block: 'center'}})")
            box = self.box(selector, text)
        self.drag((round(box["x"] + along * box["width"]), round(box["y"] + box["height"] / 2)))

    def pixels(self, name=None):
        """Set RIGC_SCREENSHOTS to a folder to keep the pictures that have a name."""
        picture = self.screenshot()
        if name and (folder := os.environ.get("RIGC_SCREENSHOTS")):
            Path(folder, f"{name}.png").write_bytes(picture)
        return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)
