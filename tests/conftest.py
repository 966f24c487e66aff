"""Fixtures for the material that lives outside the repository. Without it tests skip, and under CI they fail."""

import signal

import pytest

from support import outside

# A shell starts background jobs with Ctrl-C ignored, and the builds that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpus():
    return outside.require(outside.SHARED / "corpus")


@pytest.fixture(scope="session")
def cases():
    return outside.require(outside.SHARED / "cases")


@pytest.fixture(scope="session")
def tools():
    """The folder of outside references (three.js, the Khronos validator and others) that `make test` installs."""
    outside.require(outside.TOOLS / "node_modules")
    return outside.TOOLS
