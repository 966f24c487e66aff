import json
import os

import pytest

from rigc.formats import manifest
from rigc.formats.findings import warning
from rigc.formats.manifest import Content, Entry, ManifestError

ENTRIES = [
    Entry(
        "a/騎士.glb",
        "a/騎士.rig",
        "../m",
        {"fit": True},
        Content(sha256="a" * 64, size=3),
        sha256="b" * 64,
        findings=(),
    ),
    Entry("b.glb", None, "../m", {}, findings=(warning("CODE", "/nodes/0", "line\nbreak", "hint"),)),
]


def test_entries_survive_in_name_order_one_to_a_line():
    data = manifest.encode_manifest(ENTRIES[::-1])
    assert list(manifest.decode_manifest(data).assets) == ENTRIES
    assert [json.loads(line.rstrip(b","))["source"] for line in data.splitlines()[1:-1]] == ["a/騎士.glb", "b.glb"]


def test_a_checkout_on_windows_and_a_later_releases_fields_read_the_same():
    data = manifest.encode_manifest(ENTRIES).replace(b"\n", b"\r\n").replace(b'"root"', b'"later":1,"root"')
    assert list(manifest.decode_manifest(b"\xef\xbb\xbf" + data).assets) == ENTRIES


def test_every_truncation_is_refused():
    data = manifest.encode_manifest(ENTRIES).rstrip()
    for length in range(len(data)):
        with pytest.raises(ManifestError, match="damaged"):
            manifest.decode_manifest(data[:length])


def test_another_version_is_refused_by_name():
    with pytest.raises(ManifestError, match=r"'rigc-manifest\.2'"):
        manifest.decode_manifest(manifest.encode_manifest([]).replace(b"manifest.1", b"manifest.2"))


@pytest.mark.parametrize("source", ["../a.glb", "/a.glb", "a/../../b.glb", "a//b.glb", "./a.glb", "a\0.glb", ""])
def test_an_entry_cannot_lead_out_of_its_folder(source):
    with pytest.raises(ValueError, match="not a path inside"):
        Entry(source, manifest.artifact_name(source), ".", {}, sha256="a" * 64, findings=())


@pytest.mark.parametrize(
    ("source", "artifact"), [("a/b.glb", "a/b.rig"), ("a.v2.GLTF", "a.v2.rig"), ("v1.0/a", "v1.0/a.rig")]
)
def test_artifact_names(source, artifact):
    assert manifest.artifact_name(source) == artifact


def test_a_stored_path_holds_when_the_output_folder_is_a_link(tmp_path):
    (tmp_path / "disk/deep/out").mkdir(parents=True)
    (tmp_path / "models").mkdir()
    (tmp_path / "out").symlink_to("disk/deep/out")
    stored = manifest.relative(tmp_path / "out", tmp_path / "models")
    assert stored == "../../../models"
    assert os.path.samefile(manifest.resolve(tmp_path / "out", stored), tmp_path / "models")
