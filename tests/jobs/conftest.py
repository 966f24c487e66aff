import pytest


@pytest.fixture(scope="session")
def build_pool():
    """One pool for all builds, since starting a worker costs more than most tests."""
    from rigc.jobs.workers.pool import WorkerPool

    with WorkerPool(2) as pool:
        yield pool


@pytest.fixture
def builds(tmp_path, build_pool):
    from support.builds import Project

    return Project(tmp_path, build_pool)
