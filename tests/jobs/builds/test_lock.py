import os
import threading
import time

import pytest

from rigc.formats.errors import SetupError
from rigc.jobs.builds import lock
from rigc.jobs.builds.lock import FolderLock
from rigc.jobs.files.atomic import write_atomically


def refuse_to_wait():
    raise TimeoutError


def test_contenders_hold_it_one_at_a_time(tmp_path):
    events = []

    def contend():
        for _ in range(3):
            with FolderLock(str(tmp_path)):
                events.append("in")
                time.sleep(0.002)
                events.append("out")

    threads = [threading.Thread(target=contend) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert events == ["in", "out"] * 12
    assert not os.listdir(tmp_path)


def test_another_machines_build_is_waited_for_until_it_goes_stale(tmp_path):
    ticket = tmp_path / "run-elsewhere-999999999-00"
    ticket.mkdir()
    (ticket / "half.part").touch()
    with pytest.raises(TimeoutError), FolderLock(str(tmp_path), refuse_to_wait):
        pass
    os.utime(ticket, (0, time.time() - lock.STALE_SECONDS - 1))
    with FolderLock(str(tmp_path), refuse_to_wait):
        assert not ticket.exists()


def test_a_build_that_was_suspended_too_long_can_no_longer_publish(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_BEAT_SECONDS", 600)
    with FolderLock(str(tmp_path)) as sleeper:
        os.utime(sleeper.staging, (0, 0))
        with FolderLock(str(tmp_path), refuse_to_wait):
            with pytest.raises(FileNotFoundError):
                write_atomically(tmp_path / "a.rig", b"late", sleeper.staging)
            with pytest.raises(SetupError, match="taken over"):
                sleeper.check()


def test_a_long_build_keeps_its_lock_fresh(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_BEAT_SECONDS", 0.01)
    with FolderLock(str(tmp_path)) as holder:
        os.utime(holder.staging, (0, 0))
        while not os.stat(holder.staging).st_mtime:
            time.sleep(0.01)
        with pytest.raises(TimeoutError), FolderLock(str(tmp_path), refuse_to_wait):
            pass


def test_a_link_that_poses_as_a_stale_build_is_not_followed(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/keep").touch()
    (tmp_path / "work/run-x-1-0").symlink_to(tmp_path / "mine")
    with FolderLock(str(tmp_path / "work"), refuse_to_wait):
        assert (tmp_path / "mine/keep").exists()
