"""A forked worker must fail alone and end with its parent, as a new process does. Each case has a parent of its own."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from support.builds import has_ended, wait_for
from support.outside import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """
import json, os, signal, sys, threading, time
from rigc.jobs.workers.pool import WorkerPool
from support.pool_tasks import act, is_a_copy
"""


def parent(script):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", START + script]
    return subprocess.Popen(command, cwd=ROOT / "tests", env=environment, stdout=subprocess.PIPE, text=True)


def answer(script):
    output, _ = parent(script).communicate()
    return json.loads(output)


@pytest.mark.parametrize(
    ("before", "fork", "copies"),
    [
        ("", True, True),
        ("", False, False),
        ("threading.Thread(target=time.sleep, args=[60], daemon=True).start()", True, False),
        ("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", True, True),
    ],
    ids=["asked", "not asked", "another thread", "no children to wait for"],
)
def test_workers_are_copies_only_where_that_is_asked_and_safe(before, fork, copies):
    script = f"""
{before}
print(end="[")  # Left in the buffer, which a copy must not write again.
with WorkerPool(2, fork={fork}) as pool:
    print(json.dumps([result for _, result in pool.run(is_a_copy, [0, 1])]), "]")
"""
    assert answer(script) == [[copies] * 2]


def test_a_copy_that_crashes_or_hangs_fails_alone_and_is_replaced():
    script = """
with WorkerPool(2, timeout=2, fork=True) as pool:
    results = dict(pool.run(act, ["crash", "hang", "a", "b", "c"]))
print(json.dumps([getattr(results[index], "code", None) for index in range(5)]))
"""
    assert answer(script) == ["WORKER_CRASHED", "WORKER_TIMEOUT", None, None, None]


def test_copies_have_groups_of_their_own_and_die_with_a_killed_parent():
    script = """
with WorkerPool(2, fork=True) as pool:
    list(pool.run(is_a_copy, [0, 1]))
    print(json.dumps([worker.process.pid for worker in pool._workers]), flush=True)
    list(pool.run(act, ["hang", "hang"]))
"""
    with parent(script) as process:
        workers = json.loads(process.stdout.readline())
        assert [os.getpgid(pid) for pid in workers] == workers
        children = psutil.Process(process.pid).children()
        process.kill()
    assert len(children) == 2
    wait_for(lambda: all(map(has_ended, children)))


@pytest.mark.parametrize(
    "ending", ["time.sleep(600)", "raise OSError", "yield bytes(1 << 20)"], ids=["hangs", "fails", "fills the pipe"]
)
def test_work_meanwhile_gives_what_was_whole_and_leaves_no_process(ending, tmp_path):
    script = f"""
import psutil
from rigc.jobs.workers.forking import meanwhile
from support.builds import wait_for
def work():
    yield "first"
    yield os.getpid()
    os.mkdir({str(tmp_path / "reached")!r})
    {ending}
with meanwhile(work) as items:
    wait_for(lambda: os.listdir({str(tmp_path)!r}))
    (copy,) = psutil.Process().children()
print(json.dumps([items == ["first", copy.pid], len(psutil.Process().children())]))
"""
    assert answer(script) == [True, 0]
