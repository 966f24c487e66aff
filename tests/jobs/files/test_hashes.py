import os
import time

import pytest

from rigc.jobs.files import hashes
from rigc.jobs.files.hashes import WORK_FOLDER, FileHashes

ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # FIPS 180-2's first example.


@pytest.fixture
def known_file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"abc")
    while hashes.settled_signature(str(path)) is None:
        time.sleep(0.01)
    first = FileHashes(tmp_path)
    assert first.matches(str(path), ABC)
    first.save(str(tmp_path), keep_unseen=False)
    return path


def test_an_unchanged_file_is_known_without_reading_it(known_file):
    assert FileHashes(known_file.parent).remembered(str(known_file)) == ABC


@pytest.mark.skipif(os.name == "nt", reason="Windows has no change time")
def test_an_edit_that_keeps_size_and_modification_time_is_noticed(known_file):
    before = known_file.stat()
    known_file.write_bytes(b"abd")
    os.utime(known_file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not FileHashes(known_file.parent).matches(str(known_file), ABC)


def test_a_file_written_within_the_clocks_tick_is_not_trusted(known_file, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: known_file.stat().st_ctime_ns + 1_000_000)
    assert hashes.settled_signature(str(known_file)) is None


def test_any_damage_to_the_state_only_makes_it_forget(known_file):
    state = known_file.parent / WORK_FOLDER / "state"
    good = state.read_bytes()
    for place in range(len(good)):
        for damaged in (good[:place], good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :]):
            state.write_bytes(damaged)
            assert FileHashes(known_file.parent).remembered(str(known_file)) is None


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among files")
def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert not FileHashes().matches(str(tmp_path / "pipe"), ABC)


def test_prefetch_gives_the_same_answers(tmp_path):
    paths = [str(tmp_path / str(number)) for number in range(20)]
    for number, path in enumerate(paths[1:], 1):
        with open(path, "wb") as file:
            file.write(b"abc" if number % 2 else b"abd")
    known = FileHashes()
    known.prefetch((path, 3) for path in paths)
    assert [known.remembered(path) == ABC for path in paths] == [False, True] * 10
