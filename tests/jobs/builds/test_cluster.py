"""A real scheduler and real workers, on loopback."""

import json
import shutil
import socket
import subprocess
import sys

import pytest

from rigc.formats.errors import OptionError, SetupError
from rigc.jobs.builds import cluster
from rigc.jobs.workers.pool import WorkerPool
from support.builds import Project, bad_weights, codes, model, png, statuses, textured, wait_for
from support.outside import ROOT

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))
        return self.processes[-1]

    def start_scheduler(self):
        self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.client = distributed.Client(scheduler_file=str(self.folder / "scheduler.json"), set_as_default=False)
        self.address = json.loads((self.folder / "scheduler.json").read_text())["address"]

    def start_workers(self, count):
        total = len(self.client.nthreads()) + count
        for _ in range(count):
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        wait_for(lambda: len(self.client.nthreads()) == total)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    try:
        dask.start_scheduler()
        with dask.client:
            dask.start_workers(2)
            yield dask
    finally:
        for process in dask.processes:
            process.kill()
            process.wait()


@pytest.fixture
def remote(builds, tmp_path):
    """A copy of sources that have been built locally. Its pool would fail if it were used."""
    for number in range(24):
        builds.write(f"{number}.glb", textured("skin.png", number) if number % 2 else model(number))
    builds.write("skin.png", png())
    builds.write("bad.glb", bad_weights())
    builds.build(options={"external_images": True})
    remote = Project(tmp_path / "remote", WorkerPool(1, preload=["no_local_work"]))
    shutil.copytree(builds.source, remote.source, dirs_exist_ok=True)
    return remote


def after_each_submit(monkeypatch, observe):
    submit = cluster._Cluster.submit
    monkeypatch.setattr(cluster._Cluster, "submit", lambda self, flight: (submit(self, flight), observe(self, flight)))


def test_a_cluster_gives_the_local_bytes_with_few_in_flight_and_no_shared_files(dask, builds, remote, monkeypatch):
    limit, loads = 3 * len(model()), []
    monkeypatch.setattr(cluster, "BYTES_IN_FLIGHT", limit)

    def observe(state, flight):
        loads.append(sum(each.size for each in state.flying.values()))
        (remote.source / flight.prepared.job.source.path).unlink()

    after_each_submit(monkeypatch, observe)
    assert codes(remote.build(scheduler=dask.address, options={"external_images": True})) == []
    assert remote.files() == builds.files()
    assert limit / 2 < max(loads) <= limit


def test_a_cluster_gives_the_local_glb(dask, builds, tmp_path):
    options = {"glb": "meshopt", "tolerance": "1mm", "external_images": True}
    remote = Project(tmp_path / "remote", WorkerPool(1, preload=["no_local_work"]))
    for project, scheduler in ((builds, None), (remote, dask.address)):
        project.write("deep/a.glb", textured("skin.png"))
        project.write("deep/skin.png", png())
        project.build(scheduler=scheduler, options=options)
    assert "deep/a.glb" in remote.files()
    assert remote.files() == builds.files()


def test_the_timeout_holds_on_a_cluster(dask, builds):
    builds.write("a.glb", model("x" * 20_000_000))
    builds.pool = WorkerPool(timeout=0.001)
    assert codes(builds.build(scheduler=dask.address).assets[0]) == ["WORKER_TIMEOUT"]


def test_no_worker_takes_the_jobs_of_another_build(dask, builds, monkeypatch):
    builds.write("a.glb")
    monkeypatch.setattr("rigc.jobs.builds.build.compiler_fingerprint", lambda: "another")
    with pytest.raises(SetupError, match="was refused: it has compiler build"):
        builds.build(scheduler=dask.address)
    assert builds.artifacts() == []


def test_a_worker_of_another_build_is_passed_over(dask, builds, remote):
    other = dask.folder / "other" / "rigc"
    for name in ("compiler", "formats", "jobs", "runtime"):
        shutil.copytree(ROOT / name, other / name)
    shutil.copy(ROOT / "__init__.py", other)
    (other / "compiler/api.py").write_text("")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(other.parent))
        dask.start_workers(1)
    try:
        assert codes(remote.build(scheduler=dask.address, options={"external_images": True})) == ["WORKER_REFUSED"]
        assert remote.files() == builds.files()
    finally:
        dask.processes[-1].kill()
        wait_for(lambda: len(dask.client.nthreads()) == 2)


def test_a_worker_killed_midway_changes_no_byte(dask, builds, remote, monkeypatch):
    after_each_submit(monkeypatch, lambda state, flight: flight.index == 12 and dask.processes[1].kill())
    report = remote.build(scheduler=dask.address, options={"external_images": True})
    assert dask.processes[1].wait(10) != 0
    assert list(statuses(report).values()).count("compiled") == 24
    assert remote.files() == builds.files()


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:x", "tcp://127.0.0.1", "tcp://127.0.0.1:99999", "odd://127.0.0.1:1"]
)
def test_a_malformed_address_is_wrong_usage(builds, address):
    builds.write("a.glb")
    with pytest.raises(OptionError, match="tcp://HOST:PORT"):
        builds.build(scheduler=address)


def test_a_scheduler_that_does_not_answer_is_a_setup_error(builds, monkeypatch):
    builds.write("a.glb")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match="no Dask scheduler answers"):
            builds.build(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
