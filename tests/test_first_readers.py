"""The first release's Python reader opens what it could not write. web/tests has the same for JavaScript."""

import io
import json
import subprocess
import sys
import tarfile

import pytest

import rigc
from support import golden
from support.outside import ROOT, unavailable

FIRST_RELEASE = "477149d"
CONTENT_IDS = json.loads((golden.LATER / "content_ids.json").read_text(encoding="utf-8"))
READ_AND_PLAY = """
import json, sys, rigc
artifact = rigc.read_artifact(sys.argv[1])
positions = rigc.ModelSkeletonPlayer.create(artifact).sample(0, 0.4, False).positions()
print(json.dumps([rigc.__file__, artifact.content_id, positions.ravel().tolist()]))
"""


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """A folder that holds the package as it was."""
    command = ["git", "archive", "--prefix=rigc/", FIRST_RELEASE, "__init__.py", "formats", "runtime", "schemas"]
    try:
        archive = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout
    except (OSError, subprocess.CalledProcessError):
        unavailable(f"commit {FIRST_RELEASE} is not here: clone the repository with its history")
    folder = tmp_path_factory.mktemp("first_release")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in filter(tarfile.TarInfo.isfile, files):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(files.extractfile(member).read())
    return folder


@pytest.mark.parametrize("name", CONTENT_IDS)
def test_it_reads_and_plays_a_later_artifact(first_release, name):
    path = golden.LATER / f"{name}.rig"
    output = subprocess.check_output([sys.executable, "-c", READ_AND_PLAY, path], cwd=first_release)
    package, content_id, positions = json.loads(output)
    assert (first_release / "rigc" / "__init__.py").samefile(package)
    assert content_id == CONTENT_IDS[name] == rigc.read_artifact(path).content_id
    now = rigc.ModelSkeletonPlayer.create(path).sample(0, 0.4, False).positions()
    assert positions == pytest.approx(now.ravel(), abs=1e-6)


def test_it_reads_the_artifacts_of_every_later_option(first_release):
    built = golden.FOLDER / "released/project/built"
    ids = {built / entry.artifact: entry.content_id for entry in rigc.read_manifest(built).assets}
    script = "import sys, rigc; print(*(rigc.read_artifact(path).content_id for path in sys.argv[1:]))"
    output = subprocess.check_output([sys.executable, "-c", script, *ids], cwd=first_release, text=True)
    assert output.split() == list(ids.values())


def test_the_stored_artifact_is_what_the_writer_makes():
    assert rigc.read_artifact(golden.with_optional_sections()).content_id == CONTENT_IDS["optional_sections"]
