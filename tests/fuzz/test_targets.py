"""A short, seeded run of each fuzz target."""

import importlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "name", ["sources", "tables", "artifacts", "sections", "worlds", "presentations", "config", "meshes"]
)
def test_damaged_input_gives_only_findings_and_typed_errors(name):
    target = importlib.import_module(f"fuzz.{name}")

    @settings(max_examples=250, derandomize=True, deadline=None, database=None)
    @given(st.binary(min_size=6, max_size=40))
    def check(script):
        target.run(script)

    check()
