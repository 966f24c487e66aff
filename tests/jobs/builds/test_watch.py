import os
import re
import shutil
import signal
import subprocess

import pytest

import rigc
from support.builds import RIGC, Project, model, png, textured, wait_for


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_each_kind_of_change_is_built_and_a_bad_config_does_not_end_the_watch(tmp_path):
    project = Project(tmp_path)
    project.output = project.source / "out"
    project.write("a.glb")
    project.write("b.glb", textured("skin.png"))
    config, log = tmp_path / "rigc.toml", tmp_path / "log"
    settings = 'sources = ["models"]\noutput = "models/out"\n'
    config.write_text(settings)

    def artifact(name):
        path = project.output / name
        return path.read_bytes() if path.exists() else b""

    with log.open("w") as file:
        watch = subprocess.Popen([*RIGC, "compile", "--watch", "-j1"], cwd=tmp_path, stdout=file, stderr=file)
    try:
        wait_for(lambda: artifact("a.rig"))
        project.write("a.glb", model("two"))
        edited = rigc.compile_model(model("two")).artifact
        wait_for(lambda: artifact("a.rig") == edited)
        project.write("skin.png", png())
        wait_for(lambda: png() in artifact("b.rig"))
        project.write("../pack/c.glb").parent.rename(project.source / "pack.v2")
        wait_for(lambda: artifact("pack.v2/c.rig"))
        shutil.move(project.source / "pack.v2", tmp_path / "pack")
        wait_for(lambda: not (project.output / "pack.v2").exists())
        config.write_text(settings + "[options]\nfitt = true\n")
        wait_for(lambda: "fitt" in log.read_text())
        config.write_text(settings + "[options]\nunit_scale = 2\n")
        wait_for(lambda: artifact("a.rig") != edited)
        wait_for(lambda: re.search(r"(?s)fitt.*2 compiled.*stop\.\n\Z", log.read_text()))
        watch.send_signal(signal.SIGINT)
        assert watch.wait(30) == 0
    finally:
        watch.kill()
    assert "Traceback" not in log.read_text()
    assert log.read_text().count("Watching") <= 14  # Its own writes do not set it off.
