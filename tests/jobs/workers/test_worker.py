import io
import pickle
import subprocess
import sys
import time

from rigc.jobs.workers import worker


def test_a_message_that_is_cut_off_is_no_message():
    pipe = io.BytesIO()
    worker.send(pipe, b"hello")
    whole = pipe.getvalue()
    assert worker.receive(io.BytesIO(whole)) == b"hello"
    assert [worker.receive(io.BytesIO(whole[:length])) for length in range(len(whole))] == [None] * len(whole)


def test_a_worker_ends_in_mid_task_when_its_pipe_closes():
    """This is what ends it on systems whose kernel does not."""
    script = "from rigc.jobs.workers.worker import serve; serve([])"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert pickle.loads(worker.receive(process.stdout)) == (worker.READY, None)
        worker.send(process.stdin, pickle.dumps((time.sleep, 600)))
        process.stdin.close()
        assert process.wait(30) == 0
