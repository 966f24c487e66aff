import os

import pytest

from rigc.jobs.workers import cores
from rigc.jobs.workers.pool import WorkerPool

OLD = "5:memory:/docker/x\n4:cpu,cpuacct:/docker/x\n3:cpuset:/\n0::/\n"


@pytest.mark.parametrize(
    ("groups", "files", "quotas"),
    [
        pytest.param("0::/\n", {"cpu.max": "150000 100000\n"}, [1.5], id="a container"),
        pytest.param("0::/\n", {"cpu.max": "max 100000\n"}, [], id="no quota"),
        pytest.param("0::/a/b\n", {"a/cpu.max": "2 1", "a/b/cpu.max": "max 1", "c/cpu.max": "1 1"}, [2], id="a parent"),
        pytest.param(OLD, {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, [0.5], id="v1"),
        pytest.param(OLD, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, [], id="v1, none"),
        pytest.param("0::/\n", {"cpu.max": "1 0"}, [], id="nonsense"),
        pytest.param("", {}, [], id="another system"),
    ],
)
def test_quotas(tmp_path, groups, files, quotas):
    for name, text in {"groups": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cores.cpu_quotas(str(tmp_path / "groups"), str(tmp_path))) == quotas


@pytest.mark.parametrize(("quotas", "workers"), [([], 64), ([8, 2.5], 3), ([0.1], 1), ([100], 64)])
def test_a_pool_has_a_worker_for_each_core_of_the_smallest_quota(monkeypatch, quotas, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(cores, "cpu_quotas", lambda: quotas)
    assert WorkerPool().size == workers
