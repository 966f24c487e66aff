from rigc.formats.manifest import Entry
from rigc.jobs.builds import journal


def test_a_line_that_was_cut_off_spoils_no_other(tmp_path):
    first, second = (Entry(name, None, "..", {}, findings=()) for name in ("a.glb", "b\nc.glb"))
    journal.append(str(tmp_path), "token", [first, first])
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-5])
    journal.append(str(tmp_path), "token", [second])
    assert journal.read(str(tmp_path)) == [first, second]
    journal.clear(str(tmp_path))
    assert not list(tmp_path.iterdir())
