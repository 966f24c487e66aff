import sys
from importlib.metadata import version

from rigc.jobs.single.fingerprint import _library_versions, fingerprint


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


def test_the_installed_libraries_are_found():
    found = _library_versions(sys.path)
    names = ("dracopy", "meshopt", "msgspec", "numpy", "pillow", "scipy", "zstandard")
    assert found == [f"{name}-{version(name)}.dist-info" for name in names]
