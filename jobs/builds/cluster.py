"""--scheduler: runs a build's jobs on Dask distributed.

This process reads the sources and publishes the results, so the cluster needs no shared file system. A Dask worker
runs each job in a child process, so a crash or a hang there fails one file and does not take the worker with it.
"""

import dataclasses
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Iterator
from queue import Empty, SimpleQueue
from typing import Any

from ...compiler.images.store import RecentImages, lending
from ...formats.errors import OptionError, SetupError
from ...formats.findings import Finding, warning
from ..single.fingerprint import compiler_fingerprint
from ..single.job import Product, run_job
from ..workers.pool import WorkerFailure, WorkerPool
from .task import Done, Prepared, Task, prepare, publish

BYTES_IN_FLIGHT = 256 << 20  # Of inputs. A larger job travels alone.
NO_WORKER_SECONDS = 60.0

_JOBS_A_THREAD = 4
_CONNECT_SECONDS = 10
_SURVEY_SECONDS = 1.0
_ATTEMPTS = 3

_thread = threading.local()
_images = RecentImages(64 << 20)  # Of the child process, which serves one model after another.


@dataclasses.dataclass
class _Flight:
    index: int
    prepared: Prepared
    workers: list[str] | None = None  # Where it may run; None is anywhere.
    failures: int = 0

    @property
    def size(self) -> int:
        return sum(map(len, self.prepared.blobs.values()))


def run_on_cluster(
    address: str, tasks: list[Task], timeout: float | None, findings: list[Finding]
) -> Iterator[tuple[int, Done | WorkerFailure]]:
    """Yield (index, result) as the local pool does, and add a warning to `findings` for each refused worker."""
    with _connect(address) as client:
        cluster = _Cluster(client, tasks[0].site.build, timeout)
        for index, task in enumerate(tasks):
            prepared = prepare(task)
            if isinstance(prepared, Done):
                yield index, prepared
                continue
            flight = _Flight(index, prepared)
            while not cluster.has_room(flight):
                yield _land(tasks, *cluster.next_result())
            cluster.submit(flight)
        while cluster.flying:
            yield _land(tasks, *cluster.next_result())
    hint = "Install the same rigc and libraries there as here, and restart it."
    findings += [warning("WORKER_REFUSED", "", message, hint) for message in cluster.refusals()]


def _land(tasks: list[Task], flight: _Flight, result: Product | WorkerFailure) -> tuple[int, Done | WorkerFailure]:
    if isinstance(result, WorkerFailure):
        return flight.index, result
    return flight.index, publish(tasks[flight.index], flight.prepared, result)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise SetupError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        _, port = get_address_host_port(address)
    except (ValueError, NotImplementedError):
        port = 0
    if not 0 < port < 1 << 16:
        raise OptionError(f"{address!r} is not a scheduler's address: write tcp://HOST:PORT")
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # Their tracebacks would repeat what is reported here.
    warnings.filterwarnings("ignore", "Sending large graph")  # Scattered data would be lost with its worker.
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SetupError(f"no Dask scheduler answers at {address}: {error}") from None


class _Cluster:
    def __init__(self, client: Any, build: str, timeout: float | None) -> None:
        self.flying: dict[Any, _Flight] = {}  # By future.
        self._client, self._build, self._timeout = client, build, timeout
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._threads: dict[str, int] = {}  # Of each accepted worker.
        self._refused: dict[str, str] = {}
        self._surveyed = self._staffed = time.monotonic()
        self._survey()

    def refusals(self) -> list[str]:
        return [
            f"the Dask worker {address} was refused: it has {theirs}, and this is compiler build {self._build}"
            for address, theirs in sorted(self._refused.items())
        ]

    def has_room(self, flight: _Flight) -> bool:
        return not self.flying or (
            len(self.flying) < _JOBS_A_THREAD * sum(self._threads.values())
            and sum(other.size for other in self.flying.values()) + flight.size <= BYTES_IN_FLIGHT
        )

    def submit(self, flight: _Flight) -> None:
        flight.workers = sorted(self._threads) if self._refused and self._threads else None
        # As bytes, which Dask passes on without looking for its own task syntax inside.
        parcel = pickle.dumps((flight.prepared.job, flight.prepared.blobs), pickle.HIGHEST_PROTOCOL)
        try:
            future = self._client.submit(
                compile_remotely, parcel, self._build, self._timeout, workers=flight.workers, pure=False
            )
        except Exception as error:
            raise _lost(error) from None
        self.flying[future] = flight
        future.add_done_callback(self._finished.put)

    def next_result(self) -> tuple[_Flight, Product | WorkerFailure]:
        while True:
            if time.monotonic() - self._surveyed > _SURVEY_SECONDS:
                self._survey()
            try:
                future = self._finished.get(timeout=_SURVEY_SECONDS / 4)
            except Empty:
                continue
            flight = self.flying.pop(future, None)
            if flight is None:
                continue
            if result := self._collect(future, flight):
                return flight, result
            self._survey()
            self.submit(flight)

    def _collect(self, future: Any, flight: _Flight) -> Product | WorkerFailure | None:
        """None if the job should be sent again."""
        try:
            result = future.result()
        except Exception as error:  # Dask gave up on it, or a worker that has just joined could not load it.
            flight.failures += 1
            failure = WorkerFailure("WORKER_CRASHED", f"the cluster failed on this file {_ATTEMPTS} times: {error}")
            return failure if flight.failures >= _ATTEMPTS else None
        finally:
            future.release()
        if isinstance(result, Product | WorkerFailure):
            return result
        address, build = result
        self._refused[address] = f"compiler build {build}"
        return None

    def _survey(self) -> None:
        """Ask newcomers for their build, and resend the jobs whose workers have all gone."""
        try:
            present = self._client.nthreads()
            new = [address for address in present if address not in self._threads and address not in self._refused]
            builds = self._client.run(compiler_fingerprint, workers=new, on_error="return") if new else {}
        except Exception as error:
            raise _lost(error) from None
        for address, build in builds.items():
            if build != self._build and not isinstance(build, OSError):  # That one has merely left.
                self._refused[address] = f"compiler build {build}" if isinstance(build, str) else "no working rigc"
        self._threads = {address: count for address, count in present.items() if address not in self._refused}
        self._surveyed = time.monotonic()
        if self._threads:
            self._staffed = self._surveyed
        elif present:
            raise SetupError("\n".join(["no Dask worker can take the jobs:", *self.refusals()]))
        elif self._surveyed - self._staffed > NO_WORKER_SECONDS:
            raise SetupError(f"the Dask scheduler has had no worker for {NO_WORKER_SECONDS:g} s")
        for future, flight in list(self.flying.items()):
            if flight.workers and self._threads.keys().isdisjoint(flight.workers):
                future.cancel()
                self.submit(self.flying.pop(future))


def _lost(error: Exception) -> SetupError:
    return SetupError(f"the Dask scheduler no longer answers: {error or type(error).__name__}")


def compile_remotely(parcel: bytes, build: str, timeout: float | None) -> Product | WorkerFailure | tuple[str, str]:
    """Runs on a Dask worker. If its compiler is another, it answers with its address and build."""
    from distributed import get_worker

    if not hasattr(_thread, "pool"):
        _thread.pool = WorkerPool(1, preload=["rigc.compiler.api"])
    pool: WorkerPool = _thread.pool
    pool.timeout = timeout
    [(_, result)] = pool.run(_compile_parcel, [(parcel, build)])
    return (get_worker().address, result) if isinstance(result, str) else result


def _compile_parcel(task: tuple[bytes, str]) -> Product | str:
    parcel, build = task
    if compiler_fingerprint() != build:
        return compiler_fingerprint()
    with lending(_images):
        return run_job(*pickle.loads(parcel))
