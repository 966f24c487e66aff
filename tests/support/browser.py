"""Headless Chromium, driven over the DevTools pipe, so that no port is opened. RIGC_BROWSER=firefox takes Firefox."""

import base64
import contextlib
import json
import os
import select
import shutil
import subprocess
import tempfile

from . import outside
from .tab import PATIENCE_SECONDS, Tab, element

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --remote-debugging-pipe --window-size=1400,900"
)
_KEY_CODES = {
    "Tab": 9,
    "Enter": 13,
    " ": 32,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
_SHIFT = 8
IN_FIREFOX = os.environ.get("RIGC_BROWSER") == "firefox"


def open_browser():
    if IN_FIREFOX:
        from .firefox import open_firefox

        return open_firefox()
    return open_chromium()


@contextlib.contextmanager
def open_chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None or os.name != "posix":
        outside.unavailable("Chromium is not on PATH")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads commands on descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *_FLAGS.split()]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([*command, *as_root, f"--user-data-dir={profile}", "about:blank"], **streams) as process:
            try:
                yield Chromium(process)
            finally:
                process.terminate()


class Chromium(Tab):
    """One tab. `events` holds what the browser has said since the page was opened."""

    def __init__(self, process):
        self.process, self.unread, self.calls, self.events, self.session = process, b"", 0, [], {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def visit(self, url):
        self.events.clear()
        if "loaderId" not in self.call("Page.navigate", url=url):
            self.visit("about:blank")  # Only the fragment differed, and nothing was loaded.
            self.visit(url)
        while not self.heard("Page.loadEventFired"):
            self.events.append(self._receive())

    def back(self):
        """To a page that another has since replaced."""
        self.events.clear()
        self.evaluate("history.back()")
        while not self.heard("Page.frameNavigated"):
            self.events.append(self._receive())
        self.until("document.readyState === 'complete'")

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def drag(self, *places):
        """With one place, it is a click."""
        steps = [("mousePressed", places[0]), *(("mouseMoved", to) for to in places[1:]), ("mouseReleased", places[-1])]
        for step, (x, y) in steps:
            self.call("Input.dispatchMouseEvent", type=step, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys, shift=False):
        for key in keys:
            which = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0), "modifiers": _SHIFT * shift}
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **which)
            self.call("Input.dispatchKeyEvent", type="keyUp", **which)

    def pick(self, selector, *paths):
        node = self.call("Runtime.evaluate", expression=element(selector))["result"]["objectId"]
        self.call("DOM.setFileInputFiles", objectId=node, files=list(map(str, paths)))

    def drop(self, *paths):
        dragged = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=step, x=300, y=200, data=dragged)

    def problems(self):
        """Exceptions, console messages, and the browser's own errors, such as a blocked script."""
        logged = [event for event in self.heard("Log.entryAdded") if event["entry"]["level"] == "error"]
        return logged + self.heard("Runtime.exceptionThrown", "Runtime.consoleAPICalled")

    def requests(self):
        return [event["request"]["url"] for event in self.heard("Network.requestWillBeSent")]

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != self.calls:
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def _receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], "Chromium does not answer"
            data = self.process.stdout.read(1 << 20)
            assert data, "Chromium has ended"
            self.unread += data
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)
