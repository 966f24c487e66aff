"""What a release has promised: its interface keeps working, and the artifacts that it wrote keep opening."""

import json

import pytest
from click.testing import CliRunner

import rigc
from rigc.cli import cli
from rigc.formats.layout import SECTIONS, Codec
from rigc.formats.limits import FORMATS
from support import golden, interface

RELEASED = golden.FOLDER / "released"
PINNED = set((RELEASED / "interface.txt").read_text(encoding="utf-8").splitlines())
CONTENT_IDS = json.loads((RELEASED / "content_ids.json").read_text(encoding="utf-8"))


def test_no_released_name_argument_or_flag_has_gone():
    assert {line for line in PINNED - interface.current() if ": requires " not in line} == set()


def test_nothing_released_requires_more_than_it_did():
    demands = (line.partition(": requires ") for line in interface.current() - PINNED)
    assert [(owner, what) for owner, demanded, what in demands if demanded and owner in PINNED] == []


def test_every_public_name_argument_and_flag_is_pinned():
    """Add the lines of `support.interface.current()` that are new to golden/released/interface.txt."""
    assert interface.current() - PINNED == set()


@pytest.mark.parametrize("words", [words for words, _ in interface.commands()])
def test_each_help_has_an_example(words):
    text = CliRunner().invoke(cli, [*words.split()[1:], "--help"]).output
    assert words in text.partition("Example")[2]


@pytest.mark.parametrize("name", CONTENT_IDS)
def test_every_later_release_reads_and_plays_a_released_artifact(name):
    artifact = rigc.read_artifact(RELEASED / f"{name}.rig")
    assert artifact.content_id == CONTENT_IDS[name]
    positions = rigc.ModelSkeletonPlayer.create(artifact).sample(None, 0, False).positions()
    assert len(positions) == artifact.census.drawn_vertices
    if len(positions):
        assert [positions.min(axis=0), positions.max(axis=0)] == pytest.approx(artifact.model.rest_bounds, abs=1e-5)


def test_the_released_artifacts_have_every_format_section_and_codec():
    artifacts = [rigc.read_artifact(RELEASED / f"{name}.rig") for name in CONTENT_IDS]
    sections = [section for artifact in artifacts for section in artifact.sections]
    assert {artifact.format for artifact in artifacts} == set(FORMATS)
    assert {section.tag for section in sections} == set(SECTIONS)
    assert {section.codec for section in sections} == set(Codec)
