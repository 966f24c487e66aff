"""Writes docs/images/report.png: the HTML census of the examples. Run `python -m docs.generate_report_image`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.browser import open_browser

DOCS = Path(__file__).parent
CONFIG = """\
sources = "models"
output = "out"
budget = { triangles = 6000, joints = 64, file_bytes = "256KiB", gpu_bytes = "8MiB" }
folder_budget = { file_bytes = "1MiB", gpu_bytes = "32MiB" }
"""


def main():
    with tempfile.TemporaryDirectory() as work, open_browser() as browser:
        project = Path(work, "examples")
        (project / "models").mkdir(parents=True)
        for model in (DOCS.parent / "examples").glob("*.glb"):
            shutil.copy(model, project / "models")
        (project / "rigc.toml").write_text(CONFIG)
        for arguments in (["compile"], ["inspect", "--html", "report.html"]):
            subprocess.run([sys.executable, "-m", "rigc", *arguments], cwd=project)
        browser.open(project / "report.html")
        browser.evaluate("document.querySelector('tbody button').click()")
        browser.resize(1320, 1000)
        browser.resize(1320, browser.evaluate("document.body.offsetHeight"))
        (DOCS / "images" / "report.png").write_bytes(browser.screenshot())


if __name__ == "__main__":
    main()
