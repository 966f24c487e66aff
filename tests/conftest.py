"""Fixtures for the material that lives outside the repository. Without it tests skip, and under CI they fail."""

import pytest

from support import outside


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
