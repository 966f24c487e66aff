"""Work gives the same result or error on either thread."""

import threading

import pytest

import rigc
from rigc.formats import background
from support import golden


@pytest.mark.parametrize(("data_bytes", "elsewhere"), [(0, False), (1 << 30, True)])
def test_only_large_work_takes_a_thread(data_bytes, elsewhere):
    assert (background.in_background(threading.get_ident, data_bytes)() != threading.get_ident()) == elsewhere
    with pytest.raises(ZeroDivisionError):
        background.in_background(lambda: 1 / 0, data_bytes)()


def test_threads_change_no_byte(monkeypatch):
    alone = golden.recompile("every_section").artifact
    monkeypatch.setattr(background, "_WORTH_A_THREAD", 0)
    assert golden.recompile("every_section").artifact == alone
    with pytest.raises(rigc.ArtifactError, match="CHECKSUM"):
        rigc.read_artifact(alone[:-1] + bytes([alone[-1] ^ 1]))
