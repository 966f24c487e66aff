import os

import pytest

from rigc.verifier.reference.errors import SourceError
from rigc.verifier.reference.files import read_file, read_uri


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "models/sub").mkdir(parents=True)
    (tmp_path / "models/sub/a b.bin").write_bytes(b"inside")
    (tmp_path / "secret.bin").write_bytes(b"outside")
    (tmp_path / "models/link.bin").symlink_to(tmp_path / "secret.bin")
    return tmp_path / "models"


@pytest.mark.parametrize("uri", ["sub/a%20b.bin", "sub/a b.bin", "sub\\a b.bin", "./sub/../sub/a b.bin"])
def test_a_relative_uri_is_read(folder, uri):
    assert read_uri(uri, folder, [folder]) == b"inside"


@pytest.mark.parametrize("uri", ["../secret.bin", "%2e%2e/secret.bin", "..\\secret.bin", "link.bin", "a%00b"])
def test_a_uri_cannot_leave_the_folder(folder, uri):
    with pytest.raises(SourceError) as caught:
        read_uri(uri, folder, [folder])
    assert caught.value.code == "VERIFY_SOURCE_URI"


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_an_absolute_uri_is_refused_even_inside_the_folder(folder, prefix):
    with pytest.raises(SourceError, match="not a relative path"):
        read_uri(f"{prefix}{folder}/sub/a b.bin", folder, [folder])


def test_a_second_root_widens_the_reach(folder):
    assert read_uri("../secret.bin", folder, [folder, folder.parent]) == b"outside"


@pytest.mark.parametrize("uri", ["data:;base64,aGk=", "data:application/gltf-buffer;base64,aGk", "data:,h%69"])
def test_data_uris(folder, uri):
    assert read_uri(uri, folder, [folder]) == b"hi"


@pytest.mark.parametrize("name", ["absent", "sub", "pipe"])
def test_only_regular_files_are_read(folder, name):
    os.mkfifo(folder / "pipe")
    with pytest.raises(SourceError) as caught:
        read_file(folder / name)
    assert caught.value.code == "VERIFY_SOURCE_MISSING"
