import os
import shutil
import subprocess

import pytest

from rigc.formats.errors import RigcError
from rigc.jobs.single.depfile import depfile_text
from support.outside import unavailable

NAMES = ["a b.glb", "#1.png", "$(x) cost$.bin", "騎士.glb", "c:d.bin", "copy (2).glb", "[old].png"]


@pytest.mark.skipif(os.name == "nt", reason="some of these names cannot exist there")
def test_make_sees_each_file_change_and_go(tmp_path):
    if not shutil.which("make"):
        unavailable("make is not installed")
    (tmp_path / "Makefile").write_text("out\\ 1.rig:\n\ttrue\ninclude deps\n")
    (tmp_path / "deps").write_bytes(depfile_text("out 1.rig", NAMES))

    def stamp(name, seconds):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (seconds, seconds))

    def question():
        return subprocess.run(["make", "-q"], cwd=tmp_path, env={"PATH": os.environ["PATH"]}).returncode

    stamp("out 1.rig", 2000)
    for name in NAMES:
        stamp(name, 1000)
    for name in NAMES:
        assert question() == 0
        stamp(name, 3000)
        assert question() == 1, name
        (tmp_path / name).unlink()
        assert question() == 1, name
        stamp(name, 1000)


@pytest.mark.parametrize("name", ["a;b", "a\nb", "a=b", "a|b", "100%", "a\tb", "lib(member)"])
def test_a_name_that_make_would_act_on_is_refused(name):
    with pytest.raises(RigcError, match="cannot name"):
        depfile_text("out.rig", [name])
