import pytest
from click.testing import CliRunner

from rigc.cli import cli
from support import rigs
from support.compiling import compiled, document_of


def run(*arguments):
    return CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out" / "props").mkdir(parents=True)
    (tmp_path / "out" / "limb.v2.rig").write_bytes(compiled(rigs.limb()).artifact)
    (tmp_path / "out" / "props" / "crate.rig").write_bytes(compiled(rigs.crate()).artifact)
    return tmp_path / "out"


@pytest.mark.parametrize(("output", "written"), [("new/x.glb", "new/x.glb"), ("new", "new/limb.v2.glb")])
def test_one_file(out, tmp_path, output, written):
    result = run("export", out / "limb.v2.rig", "-o", tmp_path / output, "--meshopt")
    assert result.exit_code == 0
    assert str(tmp_path / written) in result.stdout
    assert document_of((tmp_path / written).read_bytes())["extensionsUsed"] == ["EXT_meshopt_compression"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_goes_to_a_folder_past_a_bad_file(out, tmp_path, jobs):
    (out / "broken.rig").write_bytes(b"not an artifact")
    result = run("export", out, "-o", tmp_path / "glb", "-j", jobs)
    assert result.exit_code == 1
    assert "broken.rig: ARTIFACT_" in result.stderr
    written = sorted(path.relative_to(tmp_path / "glb").as_posix() for path in (tmp_path / "glb").rglob("*.*"))
    assert written == ["limb.v2.glb", "props/crate.glb"]


def test_a_failed_export_leaves_the_old_file(tmp_path):
    rigs.limb().save(tmp_path / "model.glb")
    (tmp_path / "old.glb").write_bytes(b"old")
    result = run("export", tmp_path / "model.glb", "-o", tmp_path / "old.glb")
    assert (result.exit_code, (tmp_path / "old.glb").read_bytes()) == (1, b"old")
    assert "rigc compile" in result.stderr


@pytest.mark.parametrize(
    ("source", "output", "words"),
    [
        ("limb.v2.rig", "x.gltf", "must end in .glb"),
        ("limb.v2.rig", "limb.v2.rig", "must end in .glb"),
        ("props", "x.glb", "must be a folder"),
        ("missing.rig", "x.glb", "does not exist"),
        ("limb.v2.rig", "limb.v2.rig/x.glb", "cannot write"),
    ],
)
def test_wrong_usage(out, source, output, words):
    result = run("export", out / source, "-o", out / output)
    assert result.exit_code == 2
    assert words in result.stderr


def test_an_empty_folder_is_an_error(tmp_path):
    result = run("export", tmp_path, "-o", tmp_path / "glb")
    assert result.exit_code == 1
    assert "no .rig file" in result.stderr


def test_sources_are_never_replaced(tmp_path):
    (tmp_path / "models").mkdir()
    source = tmp_path / "models" / "limb.glb"
    rigs.limb().save(source)
    original = source.read_bytes()
    assert run("compile", source.parent, "-o", tmp_path / "built", "-j", 1).exit_code == 0
    result = run("export", tmp_path / "built", "-o", source.parent)
    assert (result.exit_code, source.read_bytes()) == (2, original)
    assert "is a source" in result.stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_stands_in_one_files_way_stops_no_other(out, tmp_path, jobs):
    (tmp_path / "glb/limb.v2.glb").mkdir(parents=True)
    result = run("export", out, "-o", tmp_path / "glb", "-j", jobs)
    assert result.exit_code == 1
    assert "cannot write" in result.stderr
    assert (tmp_path / "glb/props/crate.glb").is_file()


def test_a_final_slash_names_a_folder_whatever_its_suffix(out, tmp_path):
    assert run("export", out / "limb.v2.rig", "-o", f"{tmp_path}/release-1.0/").exit_code == 0
    assert (tmp_path / "release-1.0/limb.v2.glb").is_file()


@pytest.mark.parametrize("theirs", [rigs.crate().glb(), b"", b"glTF" + bytes(40)], ids=["model", "empty", "damaged"])
@pytest.mark.parametrize("path", [".", "limb.v2.rig"])
def test_a_file_that_rigc_did_not_write_is_replaced_only_if_named_or_forced(out, tmp_path, path, theirs):
    original = tmp_path / "models/limb.v2.glb"
    original.parent.mkdir()
    original.write_bytes(theirs)
    result = run("export", out / path, "-o", original.parent, "-j", 1)
    assert (result.exit_code, original.read_bytes()) == (1, theirs)
    assert f"{original} is left alone" in result.stderr
    assert (tmp_path / "models/props/crate.glb").exists() == (path == ".")
    for allowed in ([out / path, "-o", original.parent, "--force"], [out / "limb.v2.rig", "-o", original]):
        original.write_bytes(theirs)
        assert run("export", *allowed, "-j", 1).exit_code == 0
        assert document_of(original.read_bytes())["skins"]


@pytest.mark.parametrize(("generator", "status"), [("rigc 1.0.0", 0), ("rigc 1.0.0, then Blender", 1), ("rigcraft", 1)])
def test_an_export_of_any_release_is_written_over(out, tmp_path, generator, status):
    earlier = rigs.crate()
    earlier.json["asset"]["generator"] = generator
    earlier.save(tmp_path / "limb.v2.glb")
    assert run("export", out / "limb.v2.rig", "-o", tmp_path).exit_code == status
    assert ("skins" in document_of((tmp_path / "limb.v2.glb").read_bytes())) == (status == 0)
