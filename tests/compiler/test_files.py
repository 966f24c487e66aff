"""External buffers and images: found where they should be, and never opened where they should not."""

import json
import os
import select
import socket
import sys
from pathlib import Path

import pytest

import rigc
from rigc.compiler.files import external_paths
from support import rigs
from support.compiling import compiled, refusal
from support.faults import put

URIS = ["/buffers/0/uri", "/images/0/uri"]


@pytest.fixture(scope="module")
def recorders():
    """Lists that receive each path that the process opens. An audit hook cannot be removed, so there is only one."""
    active = []

    def record(event, arguments):
        if active and event == "open" and not isinstance(arguments[0], int):
            active[0].append(os.fsdecode(arguments[0]))

    sys.addaudithook(record)
    return active


@pytest.fixture
def opened(recorders):
    recorders.append([])
    yield recorders[0]
    recorders.clear()


@pytest.fixture
def source(tmp_path):
    """models/crate.gltf, with crate.bin and crate_0.png beside it."""
    return rigs.crate().save(tmp_path / "models" / "crate.gltf")


def relocate(source, pointer, destination, uri):
    """Move the buffer or the image, and point the model at `uri`."""
    destination.parent.mkdir(exist_ok=True)
    source.with_name("crate.bin" if "buffers" in pointer else "crate_0.png").rename(destination)
    set_uri(source, pointer, uri)


def set_uri(source, pointer, uri):
    document = json.loads(source.read_bytes())
    put(document, pointer, uri)
    source.write_text(json.dumps(document))


@pytest.mark.parametrize("pointer", URIS)
@pytest.mark.parametrize(
    ("name", "uri"),
    [
        ("my file", "my%20file"),
        ("my file", "my file"),
        ("caisse é", "caisse%20%C3%A9"),
        ("a+b", "a+b"),
        ("parts/data", "./parts/data"),
        ("parts/data", "parts/../parts/data"),
        ("parts/data", "parts\\data"),
    ],
)
def test_a_relative_uri_is_decoded(source, opened, pointer, name, uri):
    relocate(source, pointer, source.parent / name, uri)
    assert compiled(source).content_id == compiled(rigs.crate()).content_id
    assert any(path.endswith(name) for path in opened)


@pytest.mark.parametrize("pointer", URIS)
@pytest.mark.parametrize(
    "uri",
    [
        "../private",
        "%2e%2e/private",
        "..%2Fprivate",
        "..\\private",
        "a/../../private",
        "../models-old/../private",
        "{path}",
        "file://{path}",
        "link",
        "folder_link/private",
    ],
)
def test_a_file_outside_the_folder_is_refused_without_being_opened(source, tmp_path, opened, pointer, uri):
    private = tmp_path / "private"
    relocate(source, pointer, private, uri.format(path=private))
    (source.parent / "link").symlink_to(private)
    (source.parent / "folder_link").symlink_to(tmp_path)
    assert refusal(source).pointer == pointer
    assert private not in {Path(path).resolve() for path in opened}


def test_a_neighbour_whose_name_starts_with_the_folders_is_outside(source, tmp_path):
    relocate(source, URIS[0], tmp_path / "models-old" / "data", "../models-old/data")
    assert "--asset-root" in refusal(source).hint


@pytest.mark.parametrize("pointer", URIS)
def test_the_asset_root_widens_the_folder(source, tmp_path, pointer):
    relocate(source, pointer, tmp_path / "common" / "data", "../common/data")
    assert rigc.compile_model(source, asset_root=tmp_path).content_id == compiled(rigs.crate()).content_id


@pytest.mark.parametrize("pointer", URIS)
@pytest.mark.parametrize("scheme", ["http:", "HTTPS:", "ftp:", ""])
def test_a_uri_never_reaches_the_network(source, pointer, scheme):
    with socket.create_server(("127.0.0.1", 0)) as server:
        set_uri(source, pointer, f"{scheme}//127.0.0.1:{server.getsockname()[1]}/crate.bin")
        assert refusal(source).pointer == pointer
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize("name", ["crate.bin", "crate_0.png"])
def test_a_missing_file_is_named(source, tmp_path, name):
    source.with_name(name).unlink()
    (finding,) = compiled(source).findings
    assert finding.severity == "error"
    assert name in finding.message
    assert str(tmp_path) not in finding.message + finding.hint


@pytest.mark.parametrize("name", ["crate.bin", "crate_0.png"])
def test_an_external_file_that_is_an_lfs_pointer(source, name):
    source.with_name(name).write_bytes(b"version https://git-lfs.github.com/spec/v1\nsize 12345\n")
    finding = refusal(source)
    assert "git lfs pull" in finding.message + finding.hint


def test_a_short_buffer_file_is_refused(source):
    source.with_suffix(".bin").write_bytes(bytes(100))
    assert refusal(source).pointer.startswith("/buffers/0")


@pytest.mark.parametrize(
    "make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path)], ids=["folder", "pipe", "loop"]
)
@pytest.mark.parametrize("name", ["crate.bin", "crate.gltf"])
def test_only_regular_files_are_read(source, make, name):
    source.with_name(name).unlink()
    make(source.with_name(name))
    assert refusal(source).severity == "error"


@pytest.mark.parametrize(
    "uri",
    ["", "a%00b", "x" * 5000, "%ff", "data:application/octet-stream;base64,@@@", "data:"],
    ids=lambda uri: uri[:12],
)
def test_a_malformed_uri_is_refused(source, uri):
    set_uri(source, URIS[0], uri)
    assert refusal(source).pointer.startswith("/buffers/0")


def test_bytes_have_no_folder_to_read_from(source, monkeypatch):
    monkeypatch.chdir(source.parent)
    assert refusal(source.read_bytes()).pointer == URIS[0]


def test_external_paths(source):
    set_uri(source, URIS[0], "parts/my%20data.bin")
    assert sorted(external_paths(source.read_bytes())) == ["crate_0.png", "parts/my data.bin"]
    for data in (rigs.crate().glb(), rigs.crate().gltf(), b"", b'{"buffers":[{"uri":7}]}', source.read_bytes()[:-9]):
        assert external_paths(data) == []
