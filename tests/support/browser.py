"""Headless Chromium, driven over the DevTools pipe, so that no port is opened."""

import base64
import contextlib
import json
import os
import select
import shutil
import subprocess
import tempfile

from . import outside

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --remote-debugging-pipe --window-size=1400,900"
)
_PATIENCE_SECONDS = 60


@contextlib.contextmanager
def open_browser():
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
                yield Browser(process)
            finally:
                process.terminate()


class Browser:
    """One tab. `events` holds what the browser has said since the page was opened."""

    def __init__(self, process):
        self.process, self.unread, self.calls, self.events, self.session = process, b"", 0, [], {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self.events.append(self._receive())

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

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
            assert select.select([self.process.stdout], [], [], _PATIENCE_SECONDS)[0], "Chromium does not answer"
            data = self.process.stdout.read(1 << 20)
            assert data, "Chromium has ended"
            self.unread += data
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)
