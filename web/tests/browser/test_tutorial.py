"""docs/tutorial.md, followed from top to bottom on the example models."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from support import outside

TUTORIAL = (outside.ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONUNBUFFERED": "1",
    "npm_config_offline": "true",
    "npm_config_ignore_scripts": "true",
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
}


def run(line, folder):
    done = subprocess.run(line, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == line.endswith("# Fails."), done.stdout + done.stderr
    return done.stdout


def without_figures(text):
    """They move with the versions of the encoders."""
    return re.sub(r"\d+\.\d+|\d\d+|\d%", "#", text)


def see_the_page(line, folder, browser):
    command = shlex.split(line.replace("8000", "0"))  # Any free port.
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, **streams) as server:
        try:
            browser.visit(re.search(r"http://127.0.0.1:\d+/", server.stdout.readline())[0])
            browser.until("document.querySelector('canvas')")
            frames = []
            for _ in range(2):
                browser.drawn()
                frames.append(browser.pixels("tutorial").astype(int))
            assert browser.problems() == []
        finally:
            browser.visit("about:blank")
            server.terminate()
    assert np.mean(frames[0][..., 0] > frames[0][..., 2] + 60) > 0.01  # Orange fur.
    assert (frames[0] != frames[1]).any()


def test_every_step_does_what_it_says(browser, tmp_path):
    shutil.copytree(
        outside.ROOT / "examples",
        tmp_path / "models",
        ignore=lambda _, names: [name for name in names if not name.endswith(".glb")],
    )
    three = outside.ROOT / "web" / "node_modules" / "three"  # So that npm needs no registry.
    (tmp_path / "package.json").write_text(json.dumps({"dependencies": {"three": f"file:{three}"}}))
    printed, config = "", ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language == "text":
            assert without_figures(block) in without_figures(printed)
        elif language == "html":
            (tmp_path / "index.html").write_text(block, encoding="utf-8")
        elif language == "toml":
            config += block
            (tmp_path / "rigc.toml").write_text(config, encoding="utf-8")
        else:
            for line in block.splitlines():
                printed = see_the_page(line, tmp_path, browser) if "http.server" in line else run(line, tmp_path)
    assert "explorer" in (tmp_path / "report.html").read_text(encoding="utf-8")
