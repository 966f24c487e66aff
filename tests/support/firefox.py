"""Headless Firefox, driven over WebDriver BiDi. It listens on a free port of the loopback interface."""

import base64
import contextlib
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from websockets.sync.client import connect

from . import outside
from .tab import PATIENCE_SECONDS, Tab, element

_PREFERENCES = {
    "network.dns.disabled": True,  # The pages are files, and Firefox's own services are not wanted.
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "webgl.force-enabled": True,  # A software renderer is on its block list.
}
# Only the browser's own window can change the colour scheme, and reaching that takes the last flag.
_FLAGS = "--headless --no-remote --remote-debugging-port 0 --remote-allow-system-access"
_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


@contextlib.contextmanager
def open_firefox():
    program = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
    if program is None:
        outside.unavailable("Firefox is not on PATH")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
        Path(profile, "user.js").write_text("".join(lines))
        command = [program, *_FLAGS.split(), "--profile", profile]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                with connect(_address(Path(profile)), max_size=None, proxy=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()


def _address(profile):
    note, end = profile / "WebDriverBiDiServer.json", time.monotonic() + PATIENCE_SECONDS
    while not (note.exists() and note.stat().st_size):
        assert time.monotonic() < end, "Firefox does not start"
        time.sleep(0.1)
    return "ws://{ws_host}:{ws_port}/session".format(**json.loads(note.read_text()))


class Firefox(Tab):
    def __init__(self, socket):
        self.socket, self.calls, self.events = socket, 0, []
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.tab])

    def visit(self, url):
        self.call("browsingContext.navigate", context=self.tab, url="about:blank", wait="complete")
        self.events.clear()
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def back(self):
        self.call("browsingContext.traverseHistory", context=self.tab, delta=-1)

    def evaluate(self, script):
        as_json = f"Promise.resolve((0, eval)({json.dumps(script)})).then((value) => JSON.stringify(value ?? null))"
        return json.loads(self._run(as_json, self.tab)["value"])

    def screenshot(self):
        return base64.b64decode(self.call("browsingContext.captureScreenshot", context=self.tab)["data"])

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})

    def prefer(self, scheme):
        window = self.call("browsingContext.getTree", **{"moz:scope": "chrome"})["contexts"][0]["context"]
        value = ["dark", "light"].index(scheme)
        self._run(f"Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', {value})", window)
        self.until(f"matchMedia('(prefers-color-scheme: {scheme})').matches")

    def drag(self, *places):
        first, *rest = ({"type": "pointerMove", "x": x, "y": y} for x, y in places)
        self._act("pointer", [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}])

    def press(self, *keys, shift=False):
        held = [_KEYS["Shift"]] if shift else []
        for key in keys:
            chord = [*held, _KEYS.get(key, key)]
            self._act("key", [{"type": way, "value": each} for way in ("keyDown", "keyUp") for each in chord])

    def pick(self, selector, *paths):
        node = {"sharedId": self._run(element(selector), self.tab)["sharedId"]}
        self.call("input.setFiles", context=self.tab, element=node, files=list(map(str, paths)))

    def drop(self, *paths):
        """BiDi cannot drag from the desktop, so the page is sent an event with real files. It cannot hold folders."""
        self.evaluate("window.dragged = document.body.appendChild(document.createElement('input')); 0")
        self.evaluate("Object.assign(dragged, { id: 'dragged', type: 'file', multiple: true }); 0")
        self.pick("#dragged", *paths)
        self.evaluate("""{
          const dataTransfer = new DataTransfer();
          for (const file of dragged.files) dataTransfer.items.add(file);
          dragged.remove();
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""")

    def problems(self):
        return [event["text"] for event in self._heard("log.entryAdded")]

    def requests(self):
        return [event["request"]["url"] for event in self._heard("network.beforeRequestSent")]

    def call(self, method, **params):
        self.calls += 1
        self.socket.send(json.dumps({"id": self.calls, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(PATIENCE_SECONDS))).get("id") != self.calls:
            self.events.append(answer)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def _run(self, script, context):
        answer = self.call("script.evaluate", expression=script, target={"context": context}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _act(self, device, actions):
        self.call(
            "input.performActions", context=self.tab, actions=[{"type": device, "id": device, "actions": actions}]
        )
