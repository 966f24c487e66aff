import os
import pickle
import signal
import subprocess
import sys

import psutil
import pytest

from rigc.formats.errors import SetupError
from rigc.jobs.workers import worker as protocol
from rigc.jobs.workers.pool import WorkerPool
from support.builds import has_ended, wait_for
from support.outside import ROOT
from support.pool_tasks import act


def run(pool, orders):
    results = list(pool.run(act, orders))
    assert sorted(index for index, _ in results) == list(range(len(orders)))
    return [result for _, result in sorted(results)]


def test_every_result_comes_back_under_its_index():
    orders = [*range(200), "noise", bytes(3_000_000)]
    with WorkerPool(2) as pool:
        assert run(pool, orders) == orders


def test_workers_are_kept_between_runs_and_end_with_the_pool():
    with WorkerPool(2) as pool:
        first = set(run(pool, ["pid"] * 8))
        assert len(first) == 2
        assert set(run(pool, ["pid"] * 8)) == first
    assert not any(map(psutil.pid_exists, first))


@pytest.mark.parametrize(
    ("order", "code", "words"),
    [
        ("crash", "WORKER_CRASHED", "status 9"),
        ("hang", "WORKER_TIMEOUT", "1 s"),
        ("memory", "OUT_OF_MEMORY", "memory"),
        ("fault", "WORKER_FAILED", "KeyError: 'lost' (pool_tasks.py:"),
    ],
)
def test_a_task_fails_alone_even_with_another_queued_behind_it(order, code, words):
    with WorkerPool(1, timeout=1) as pool:
        results = run(pool, [0, 1, order, 3, 4, 5])
    finding = results.pop(2).finding()
    assert results == [0, 1, 3, 4, 5]
    assert finding.code == code
    assert words in finding.message


def test_a_broken_environment_ends_the_run_and_leaves_no_answer_for_the_next():
    with WorkerPool(1) as pool:
        with pytest.raises(SetupError, match="no adapter"):
            run(pool, [0, "setup", 2, 3, 4])
        assert run(pool, ["a", "b"]) == ["a", "b"]


def test_workers_that_cannot_start_are_a_setup_error(capfd):
    with WorkerPool(1, preload=["no_such_module"]) as pool, pytest.raises(SetupError, match="do not start"):
        run(pool, [0])


def test_a_worker_that_died_while_idle_costs_no_task():
    with WorkerPool(1) as pool:
        worker = psutil.Process(*run(pool, ["pid"]))
        worker.kill()
        wait_for(lambda: has_ended(worker))
        assert run(pool, [0, 1]) == [0, 1]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot stop a process")
def test_a_stopped_worker_cannot_block_the_pool_with_a_full_pipe():
    with WorkerPool(1, timeout=1) as pool:
        os.kill(*run(pool, ["pid"]), signal.SIGSTOP)
        stuck, after = run(pool, [bytes(1_000_000), "after"])
    assert (stuck.code, after) == ("WORKER_TIMEOUT", "after")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends only once native code returns")
def test_a_busy_worker_dies_with_a_killed_parent(tmp_path):
    script = (
        "import sys; from rigc.jobs.workers.pool import WorkerPool; from support.pool_tasks import hold_interpreter\n"
        "list(WorkerPool(1).run(hold_interpreter, sys.argv[1:]))"
    )
    flag = tmp_path / "busy"
    with subprocess.Popen([sys.executable, "-c", script, flag], cwd=ROOT / "tests") as parent:
        wait_for(flag.exists)
        [worker] = psutil.Process(parent.pid).children()
        parent.kill()
    try:
        assert wait_for(lambda: has_ended(worker), 10)
    finally:
        if not has_ended(worker):
            worker.kill()


def test_where_the_kernel_does_not_help_a_busy_worker_ends_when_its_pipe_closes():
    script = "import rigc.jobs.workers.worker as w; w._die_with_parent = lambda: False; w.serve([])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT / "tests", **pipes) as worker:
        try:
            for order in (7, "hang"):
                protocol.send(worker.stdin, pickle.dumps((act, order, 1)))
            answers = [pickle.loads(protocol.receive(worker.stdout)) for _ in range(2)]
            assert answers == [(protocol.READY, None), (protocol.RETURNED, 7)]
            worker.stdin.close()
            assert worker.wait(10) == 0
        finally:
            worker.kill()
