"""A short, seeded run of each fuzz target."""

import importlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rigc
from fuzz import sources
from rigc.compiler.presets import with_preset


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


def test_damaged_sources_meet_every_option():
    tried = {name for options in sources.OPTIONS for name in with_preset(options)}
    assert tried == set(rigc.CompileOptions.__struct_fields__)
