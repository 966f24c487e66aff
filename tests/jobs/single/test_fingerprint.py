import subprocess
import sys
from importlib.metadata import packages_distributions, version

from rigc.jobs.single.fingerprint import _code_files, _library_versions, fingerprint
from support import golden
from support.outside import ROOT

# Compiles with each option that loads more code, and prints every module that this brought in.
COMPILE = """
import sys
before = set(sys.modules)
import rigc
lossy, edited = {"tolerance": "1mm"}, {"max_texture": 1, "drop_clips": ["none such"], "unit_scale": 2}
trimmed = {"prune": True, "merge_draws": True, "prune_nodes": True}
for name, options in (("needy_limb", {"fit": True}), ("dancer", lossy), ("puppet", edited), ("puppet", trimmed)):
    assert rigc.compile_model(f"{name}.glb", options).ok
import rigc.compiler.gltf.draco, rigc.compiler.gltf.meshopt_views, DracoPy
for name in set(sys.modules) - before:
    print(name, getattr(sys.modules[name], "__file__", None))
"""


def install(folder, code=b"x = 1\n", numpy="2.0.0", report=b""):
    for name, data in (("rigc/compiler/fit/a.py", code), ("rigc/reports/b.py", report)):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(data)
    (folder / f"numpy-{numpy}.dist-info").mkdir()
    return fingerprint(str(folder / "rigc"), [str(folder)])


def test_the_build_follows_the_compilers_code_and_libraries_and_nothing_else(tmp_path):
    base = install(tmp_path / "base")
    assert install(tmp_path / "windows", code=b"x = 1\r\n", report=b"other") == base
    assert install(tmp_path / "edited", code=b"x = 2\n") != base
    assert install(tmp_path / "upgraded", numpy="2.0.1") != base


def test_it_covers_all_that_a_compile_loads():
    output = subprocess.check_output([sys.executable, "-c", COMPILE], cwd=golden.FOLDER / "sources", text=True)
    loaded = dict(line.split(" ", 1) for line in output.splitlines())
    own = {path for name, path in loaded.items() if name.startswith("rigc.")}
    assert str(ROOT / "compiler" / "pipeline.py") in own
    assert own - set(_code_files(str(ROOT)).values()) == set()
    providers = packages_distributions()
    modules = loaded.keys() - {"rigc", "typing_extensions"}  # A library loads that one, for its annotations.
    libraries = {library.lower() for name in modules for library in providers.get(name, ())}
    assert {"numpy", "pillow"} <= libraries
    assert {f"{name}-{version(name)}.dist-info" for name in libraries} - set(_library_versions(sys.path)) == set()
