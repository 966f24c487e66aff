import json
import os
import subprocess
import sys

import pytest

from rigc.jobs.files.hashes import settled_signature
from rigc.jobs.single.fingerprint import compiler_fingerprint
from support.builds import Project, model, sha256, wait_for

# The workers start only once the copy has done all its work.
SCRIPT = """
import json, os, psutil, time
from rigc.jobs.builds.head_start import start_workers
from rigc.jobs.files.discovery import discover
from rigc.jobs.workers.pool import WorkerPool

class LatePool(WorkerPool):
    def start(self, tasks):
        while psutil.Process().children()[0].status() != "zombie":
            time.sleep(0.01)

sources = discover(["models"]).sources
sources += [sources[0]._replace(name=name) for name in ("pipe", "gone")]
build, hashes = start_workers(LatePool(2, fork=True), sources)
print(json.dumps([build, {os.path.basename(os.fsdecode(path)): known for path, known in hashes.items()}]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_the_build_and_the_hashes_of_regular_files_are_ready_when_the_workers_are(tmp_path):
    project = Project(tmp_path)
    paths = [project.write(f"{name}.glb", model(name)) for name in ("a", "b")]
    os.mkfifo(project.source / "pipe")
    expected = {
        path.name: [list(wait_for(lambda path=path: settled_signature(str(path)))), sha256(path.read_bytes())]
        for path in paths
    }
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, timeout=60)
    assert json.loads(output) == [compiler_fingerprint(), expected]
