import shutil

import pytest
from markdown_it import MarkdownIt

from support import builds, rigs, shapes
from support.gltf_builder import Track, turn
from support.project import AWKWARD_NAMES, assert_plain, awkward_model, workspace

here = pytest.fixture(workspace)


def lifted(metres):
    gltf = rigs.limb()
    gltf.json["nodes"][0]["translation"] = [0, metres, 0]
    return gltf


def test_folders_are_paired_by_name(here):
    for name, gltf in {"same": rigs.crate(), "gone": rigs.triangle(), "sub/moved": rigs.limb()}.items():
        here.artifact(f"old/{name}.rig", gltf)
    here.build({"same.glb": rigs.crate(), "come.glb": rigs.limb(), "sub/moved.glb": lifted(0.002)})
    diff = here.json("diff", "old", "out")
    statuses = {"come.rig": "added", "gone.rig": "removed", "same.rig": "unchanged", "sub/moved.rig": "changed"}
    assert {asset["name"]: asset["status"] for asset in diff["assets"]} == statuses
    assert diff["totals"]["triangles"] == [12 + 1 + 128, 12 + 128 + 128]
    text = here.run("diff", "old", "out").stdout
    assert "same" not in text
    assert text.splitlines()[-1].startswith("4 files: 1 added, 1 changed, 1 removed, 1 unchanged; file bytes")
    assert {asset["status"] for asset in here.json("diff", "models", "out")["assets"]} == {"unchanged"}


@pytest.mark.parametrize(("limit", "status"), [("2.1mm", 0), ("1.9mm", 1), ("0.1%", 0), ("0.09%", 1)])
def test_max_move_is_a_gate(here, limit, status):
    here.artifact("a.rig", rigs.limb())
    here.artifact("b.rig", lifted(0.002))
    (asset,) = here.json("diff", "a.rig", "b.rig", "--max-move", limit, status=status)["assets"]
    assert asset["motion"]["distance"] == pytest.approx(0.002)
    assert [finding["code"] for finding in asset["findings"]] == ["DIFF_MOVE_LIMIT"] * status


def test_joints_clips_materials_and_meshes(here):
    old, new = rigs.limb(3, textured=True), rigs.limb(3, textured=True)
    for gltf, names in ((old, ("idle", "jump", "nod")), (new, ("rest", "nod", "wave"))):
        for name in names:
            angle = {"idle": 5, "rest": 5, "jump": 10, "nod": 15, "wave": 20}[name]
            seconds = 2 if (gltf, name) == (new, "nod") else 1
            gltf.clip(name, Track(1, "rotation", [0, seconds], [turn("x", 0), turn("x", angle)]))
    new.json["nodes"][2]["name"] = "tip"
    new.json["nodes"][1]["translation"] = [0, 1.02, 0]
    new.json["materials"][0] |= {"doubleSided": True, "alphaMode": "OPAQUE"}
    new.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = new.texture(shapes.ripples())
    new.attribute("TEXCOORD_0")[0] += 0.5
    here.artifact("a.rig", old)
    here.artifact("b.rig", new)
    changes = here.json("diff", "a.rig", "b.rig")["assets"][0]["changes"]
    found = {(change["kind"], change["change"], change["name"]): change.get("detail") for change in changes}
    material = found.pop(("material", "changed", "checker"))
    assert sorted(part.split()[0] for part in material.split("; ")) == ["baseColorTexture", "doubleSided"]
    assert found == {
        ("joint", "added", "tip"): None,
        ("joint", "removed", "joint2"): None,
        ("joint", "changed", "joint1"): "moved 2 cm at rest",
        ("clip", "changed", "bend"): "keys",
        ("clip", "renamed", "rest"): "was 'idle'",
        ("clip", "changed", "nod"): "1 s → 2 s, keys, index 3 → 2",
        ("clip", "added", "wave"): "1 s",
        ("clip", "removed", "jump"): None,
        ("mesh", "changed", "limb"): "UVs",
    }


def test_compression_moves_the_surface_a_little_and_leaves_the_rig(here):
    gltf = rigs.chain(7)
    here.artifact("a.rig", gltf)
    here.artifact("b.rig", gltf, tolerance="1mm")
    (asset,) = here.json("diff", "a.rig", "b.rig", "--max-move", "1mm")["assets"]
    assert asset["motion"]["distance"] > 0
    assert "joint" not in {change["kind"] for change in asset["changes"]}
    here.configure('skeleton = "a.rig"\nskeleton_tolerance = "0mm"')
    here.run("validate", "b.rig")


def test_what_cannot_be_compared(here):
    here.artifact("a.rig", rigs.limb())
    here.write("b.rig", b"junk")
    (here.folder / "empty").mkdir()
    assert "the new version" in here.run("diff", "a.rig", "b.rig", status=1).stdout
    assert "NO_FILES_FOUND" in here.run("diff", "empty", "empty", status=1).stdout
    assert "two files or two folders" in here.run("diff", "a.rig", "empty", status=2).stderr
    assert "not a distance" in here.run("diff", "a.rig", "a.rig", "--max-move", "1", status=2).stderr


@pytest.mark.parametrize("name", AWKWARD_NAMES, ids=range(len(AWKWARD_NAMES)))
def test_names_stay_text(here, name):
    here.artifact("a.rig", rigs.limb(3, rings=2, sides=3))
    here.artifact("b.rig", awkward_model(name))
    assert_plain(here.run("diff", "a.rig", "b.rig", "-o", "comment.md").stdout)
    tokens = MarkdownIt("js-default", {"html": True}).parse((here.folder / "comment.md").read_text(encoding="utf-8"))
    assert {child.type for token in tokens for child in token.children or ()} == {"text", "strong_open", "strong_close"}


def test_a_broken_build_is_no_removal(here):
    here.build({"a.glb": builds.model(), "b.glb": builds.model(), "c.glb": builds.model()})
    shutil.copytree(here.folder / "out", here.folder / "old")
    here.build({"a.glb": builds.bad_weights()}, status=1)
    (here.folder / "out/b.rig").unlink()
    assets = here.json("diff", "old", "out", status=1)["assets"]
    assert [(asset["status"], [finding["code"] for finding in asset["findings"]]) for asset in assets] == [
        ("unreadable", ["ACCESSOR_WEIGHTS_NON_NORMALIZED"]),
        ("unreadable", ["OUTPUT_MISSING"]),
        ("unchanged", []),
    ]
    assert "Not counted: 2 sources" in here.run("inspect", "out").stderr
    (here.folder / "empty").mkdir()
    here.run("diff", "empty", "old", "--max-move", "1mm")
    assert "NO_FILES_FOUND" in here.run("diff", "old", "empty", "--max-move", "1mm", status=1).stdout


def test_a_renamed_file_is_followed_by_its_content(here):
    for name in ("old/hero.rig", "old/a/x.rig", "old/b/y.rig", "new/knight.rig", "new/c/y.rig", "new/d/x.rig"):
        here.artifact(name, rigs.limb() if name.count("/") == 1 else rigs.crate())
    here.artifact("old/gone.rig", rigs.limb(3))
    here.artifact("new/squire.rig", rigs.limb())
    assert [(each["name"], each["status"], each["was"]) for each in here.json("diff", "old", "new")["assets"]] == [
        ("c/y.rig", "renamed", "b/y.rig"),
        ("d/x.rig", "renamed", "a/x.rig"),
        ("gone.rig", "removed", None),
        ("knight.rig", "renamed", "hero.rig"),
        ("squire.rig", "added", None),
    ]
    assert "renamed knight.rig\n  was  hero.rig\n" in here.run("diff", "old", "new").stdout
    assert "**was**: hero.rig" in here.run("diff", "old", "new", "--format", "markdown").stdout


def test_a_source_that_is_renamed_and_compiled_otherwise_is_still_compared(here):
    source = here.write("models/hero.glb", rigs.limb())
    here.run("compile", "models", "-o", "old")
    source.rename("models/knight.glb")
    here.run("compile", "models", "-o", "new", "--unit-scale", 2)
    (asset,) = here.json("diff", "old", "new", "--max-move", "1mm", status=1)["assets"]
    assert (asset["name"], asset["status"], asset["was"]) == ("knight.rig", "changed", "hero.rig")
