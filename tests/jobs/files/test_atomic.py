import pytest

from rigc.jobs.files.atomic import write_atomically


def test_a_reader_keeps_the_old_file_whole(tmp_path):
    path = tmp_path / "a" / "b"
    write_atomically(path, b"old")
    (tmp_path / "reader").hardlink_to(path)
    write_atomically(path, b"new")
    assert (path.read_bytes(), (tmp_path / "reader").read_bytes()) == (b"new", b"old")


def test_a_failure_names_the_file_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(OSError, match=r"taken'$"):
        write_atomically(tmp_path / "taken", b"data")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
