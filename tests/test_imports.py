"""Imports go one way, and light uses load nothing heavy."""

import ast
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support.outside import ROOT

MAY_IMPORT = {
    "schemas": set(),
    "native": set(),
    "formats": {"native"},
    "runtime": {"native", "formats", "schemas"},
    "compiler": {"native", "formats", "schemas", "runtime"},
    "verifier": {"native", "formats", "schemas", "runtime"},
    "reports": {"native", "formats", "schemas", "runtime"},
    "jobs": {"native", "formats", "schemas", "runtime", "compiler", "verifier", "reports"},
}
LAYERS = {*MAY_IMPORT, "commands", "cli"}


def imports_under(folder):
    """(file, module) for every import in a package, those inside functions and for type checkers too."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        package = ".".join(("rigc", *path.parent.relative_to(ROOT).parts))
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{base}.{alias.name}") for alias in node.names)


def modules_loaded_by(code):
    script = f"import sys, rigc\n{code}\nprint(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], cwd=ROOT / "golden", check=True, stdout=subprocess.PIPE)
    return set(output.stdout.decode().split())


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_go_one_way(layer):
    forbidden = tuple(f"rigc.{other}." for other in LAYERS - MAY_IMPORT[layer] - {layer})
    # A library that does not load is a SetupError. That file imports nothing, so any layer may use it.
    imports = [pair for pair in imports_under(layer) if pair[1] != "rigc.formats.errors.SetupError"]
    assert imports
    assert [(path, module) for path, module in imports if f"{module}.".startswith(forbidden)] == []


def file_of(module):
    """The project's file that an imported name comes from, or None."""
    top, *parts = module.split(".")
    for path in (ROOT.joinpath(*parts), ROOT.joinpath(*parts[:-1])) if top == "rigc" else ():
        for file in (path.with_suffix(".py"), path / "__init__.py"):
            if file.is_file() and file.parent != ROOT:
                return file
    return None


def test_no_files_import_each_other_in_a_cycle():
    graph = {}
    for path, module in (pair for layer in LAYERS for pair in imports_under(layer)):
        if (imported := file_of(module)) not in (None, path):
            graph.setdefault(path, set()).add(imported)
    assert ROOT / "formats" / "model.py" in graph[ROOT / "runtime" / "player.py"]
    TopologicalSorter(graph).prepare()  # Raises CycleError, which lists the files.


@pytest.mark.parametrize(("side", "other"), [("reader", "writer"), ("writer", "reader")])
def test_reader_and_writer_share_no_code(side, other):
    assert [module for _, module in imports_under(f"formats/{side}") if f"formats.{other}" in module] == []


def test_the_gltf_decoder_knows_no_pass_rule_or_option():
    later = ("passes", "rules", "fit", "tolerance", "options", "context", "pipeline")
    used = {module.split(".")[2] for _, module in imports_under("compiler/gltf") if module.startswith("rigc.compiler.")}
    assert "draft" in used
    assert used.isdisjoint(later)


def test_rounding_knows_the_writer_only_through_a_target():
    folder, imports = ROOT / "compiler" / "tolerance", list(imports_under("compiler/tolerance"))
    writing = {path.relative_to(folder).parts[0] for path, module in imports if "formats.writer" in module}
    choosing = {path.relative_to(folder).parts[0] for path, module in imports if "tolerance.rig." in module}
    assert (writing, choosing) == ({"rig"}, {"rig", "__init__.py"})


@pytest.mark.parametrize(("folder", "own"), [("formats/reader", "reader"), ("verifier/reference", "verifier")])
def test_the_independent_checks_share_no_kernel_with_the_compiler(folder, own):
    used = {module.split(".")[2] for _, module in imports_under(folder) if module.startswith("rigc.native.")}
    assert used <= {own}
    assert [module for _, module in imports_under("compiler") if module.startswith(f"rigc.native.{own}.")] == []
    for path in (ROOT / "native" / own).glob("*.[ch]"):
        assert set(re.findall(r'#include "\.\./(\w+)', path.read_text(encoding="utf-8"))) <= {"common"}


def test_every_package_is_listed_for_installing():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert {".".join(("rigc", *folder.parts)) for folder in folders} | {"rigc"} == set(listed)


def test_reading_and_playing_load_no_compiler():
    loaded = modules_loaded_by(
        "rigc.ModelSkeletonPlayer.create(rigc.read_artifact('artifacts/skinned.rig')).sample(0, 0.5, True).positions()"
    )
    assert "rigc.formats.reader" in loaded
    heavy = {"rigc.compiler", "rigc.formats.writer", "rigc.jobs", "wgpu", "pygltflib", "jsonschema", "dask", "scipy"}
    assert loaded & heavy == set()


def test_a_plain_compile_loads_only_what_it_needs():
    loaded = modules_loaded_by("assert rigc.compile_model('sources/limb.glb').ok")
    assert "rigc.compiler" in loaded
    assert loaded & {"scipy", "pygltflib", "wgpu", "dask", "DracoPy"} == set()


def test_importing_the_package_loads_no_numpy():
    assert "numpy" not in modules_loaded_by("")
