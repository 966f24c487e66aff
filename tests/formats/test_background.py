"""Work gives the same result or error on either thread."""

import threading

import pytest

import rigc
from rigc.formats import background
from support import golden
from support.forgery import resealed


@pytest.mark.parametrize(("data_bytes", "elsewhere"), [(0, False), (1 << 30, True)])
def test_only_large_work_takes_a_thread(data_bytes, elsewhere):
    assert (background.in_background(threading.get_ident, data_bytes)() != threading.get_ident()) == elsewhere
    with pytest.raises(ZeroDivisionError):
        background.in_background(lambda: 1 / 0, data_bytes)()


def test_threads_change_no_byte(monkeypatch):
    alone = golden.recompile("every_section").artifact
    monkeypatch.setattr(background, "_WORTH_A_THREAD", 0)
    assert golden.recompile("every_section").artifact == alone


def test_a_false_content_id_is_found_on_the_other_thread(monkeypatch):
    monkeypatch.setattr(background, "_WORTH_A_THREAD", 0)
    data = golden.artifact_path("every_section").read_bytes()
    with pytest.raises(rigc.ArtifactError, match="ARTIFACT_CONTENT_ID"):
        rigc.read_artifact(resealed(data[:80] + bytes(32) + data[112:]))
