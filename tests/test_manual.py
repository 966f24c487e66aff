"""The manual's links lead somewhere, the README works and lists every page, and the API's page is current."""

import re
import runpy
import shutil

import pytest

from support.outside import ROOT
from support.project import workspace

here = pytest.fixture(workspace)

MANUAL = sorted((ROOT / "docs").glob("*.md"))


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = (re.sub(r"\]\(.*?\)", "", each) for each in re.findall(r"(?m)^#+ (.*)", prose_of(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*ROOT.glob("README.md"), *ROOT.glob("*/README.md"), *MANUAL], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for file, anchor in set(re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = prose_of(ROOT / "README.md").partition("## Manual")[2]
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in listed] == []


def test_the_reference_has_every_public_name_as_it_is_now():
    """Run `python -m docs.generate_api`."""
    generator = runpy.run_path(str(ROOT / "docs" / "generate_api.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"]()


def test_the_readmes_commands_and_program_run(here, capsys):
    shutil.copytree(ROOT / "examples", here.folder / "examples", ignore=shutil.ignore_patterns("generator"))
    blocks = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8")))
    compiling, verifying = (line.split()[1:] for line in blocks["sh"].splitlines() if line.startswith("rigc "))
    here.run(*compiling)
    assert "3 passed" in here.run(*verifying, "--no-render").stdout
    exec(blocks["python"], {})
    assert re.fullmatch(r"\(\d+, 3\) \d+\n", capsys.readouterr().out)
