import re
from pathlib import Path

import pytest

from rigc.jobs.project.config import load_config
from support.project import workspace

here = pytest.fixture(workspace)


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        ([], ["models"]),
        (["a.glb", "art/b.glb"], ["."]),
        (["art/x/a.glb", "props/b.vrm", "node_modules/three/c.glb", "out/d.glb"], ["art", "props"]),
    ],
)
def test_it_finds_the_sources(here, files, sources):
    for name in files:
        here.write(name, b"")
    here.run("init")
    assert load_config().sources == tuple(map(Path, sources))


def test_any_name_survives_and_every_commented_line_is_valid(here):
    here.run("init", 'my "art" $x 🦊', "-o", "build/rigs")
    path = here.folder / "rigc.toml"
    here.write("rigc.toml", re.sub(r"(?m)^#(?=\S)", "", path.read_text(encoding="utf-8")))
    config = load_config()
    assert (config.sources, config.output) == ((Path('my "art" $x 🦊'),), Path("build/rigs"))
    assert config.settings_for("heroes/a.glb").limits["triangles"] == 50_000


def test_it_keeps_an_existing_file(here):
    path = here.write("rigc.toml", "mine")
    here.run("init", status=2)
    assert path.read_text() == "mine"
    here.run("init", "--force")
    assert load_config().output == Path("out")


@pytest.mark.parametrize("name", ["", "a\x7fb", "a\nb", "\udcff"])
def test_it_never_writes_a_file_that_cannot_be_read(here, name):
    here.run("init", name, status=2)
    assert not (here.folder / "rigc.toml").exists()
