import builtins
import os

from rigc.jobs.files import inputs
from rigc.jobs.files.hashes import settled_signature
from rigc.jobs.files.inputs import InputReader
from support.builds import Project, model, png, sha256, textured, wait_for


def read(project, monkeypatch):
    """The model's content, and the names of the files that were opened."""
    opened, real_open = [], open
    with monkeypatch.context() as patch:
        patch.setattr(
            builtins, "open", lambda path, *rest, **more: opened.append(path) or real_open(path, *rest, **more)
        )
        content = InputReader(None).read(str(project.source / "a.glb"), str(project.source))
    return content, [os.path.basename(path) for path in opened]


def test_each_file_is_read_once(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.write("a.glb", textured("skin.png"))
    project.write("skin.png", png())
    content, opened = read(project, monkeypatch)
    assert content.files == {"skin.png": sha256(png())}
    assert opened == ["a.glb", "skin.png"]


def test_a_file_out_of_bounds_is_recorded_without_being_opened(tmp_path, monkeypatch):
    project = Project(tmp_path)
    (project.source / "link.png").symlink_to(project.write("../outside.png", png()))
    for uri in ("../outside.png", "link.png"):
        project.write("a.glb", textured(uri))
        content, opened = read(project, monkeypatch)
        assert (content.unreadable[uri].code, opened) == ("URI_REFUSED", ["a.glb"])


def test_an_earlier_hash_holds_only_if_the_file_is_unchanged_once_it_has_been_read(tmp_path, monkeypatch):
    project = Project(tmp_path)
    path = project.write("a.glb", model("one"))
    hashed = wait_for(lambda: settled_signature(str(path))), "earlier"
    assert InputReader(None).read(str(path), str(project.source), hashed).sha256 == "earlier"

    def edit_and_read(_):
        path.write_bytes(model("two"))
        return path.read_bytes()

    monkeypatch.setattr(inputs, "read_source", edit_and_read)
    assert InputReader(None).read(str(path), str(project.source), hashed).sha256 == sha256(model("two"))
