import csv
import io
import math
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from markdown_it import MarkdownIt

from rigc.formats.records import Accuracy
from rigc.formats.text import printable
from rigc.formats.writer import write_artifact
from support import rigs
from support.compiling import model_of
from support.project import AWKWARD_NAMES, LIMB_TRIANGLES, LIMB_VERTICES, assert_plain, awkward_model, workspace

here = pytest.fixture(workspace)


@pytest.fixture
def built(here):
    here.build({"crate.glb": rigs.crate(), "limb.glb": rigs.limb(textured=True), "long.glb": rigs.limb(4, rings=17)})
    return here


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_folder_has_a_row_for_each_file_and_a_total(built):
    head, crate, limb, _, total, *_ = (line.split() for line in built.run("inspect", "out").stdout.splitlines())
    assert " ".join(head) == "file vertices triangles skins joints palette draws clips textures file bytes GPU bytes"
    assert crate[:9] == ["crate.rig", "24", "12", "0", "0", "0", "1", "1", "1"]
    assert limb[:9] == ["limb.rig", "81", "128", "1", "2", "2", "1", "1", "1"]
    assert total[4:12] == ["258", "396", "2", "6", "6", "3", "3", "2"]
    totals = built.json("inspect", "out")["totals"]
    assert totals["file_bytes"] == sum(path.stat().st_size for path in built.folder.rglob("*.rig"))
    assert (totals["triangles"], totals["largest_skin"], totals["measured_error"]) == (396, 4, None)


def test_sorting_and_csv(built):
    rows = rows_of(built.run("inspect", "out", "--sort", "Triangles", "--format", "csv").stdout)
    assert [(row["file"], row["triangles"]) for row in rows] == [
        ("long.rig", "256"),
        ("limb.rig", "128"),
        ("crate.rig", "12"),
    ]
    assert "did you mean 'gpu_bytes'" in built.run("inspect", "out", "--sort", "gpu_byte", status=2).stderr


def test_repeats_are_found_by_content(built):
    twin = rigs.limb(textured=True, rings=3)
    twin.json["animations"][0]["name"] = "flex"
    built.build({"twin.glb": twin})
    census = built.json("inspect", "out")
    (texture,), (clip,) = census["repeated_textures"], census["repeated_clips"]
    assert (texture["files"], texture["spare_bytes"]) == (["crate.glb", "limb.glb", "twin.glb"], 2 * texture["bytes"])
    assert clip == {"names": ["bend", "flex"], "files": ["limb.glb", "twin.glb"], "bytes": 32, "spare_bytes": 32}
    assert "Repeated clips: 32 B spare" in built.run("inspect", "out").stdout
    (row,) = rows_of(built.run("inspect", "out", "--table", "repeated-textures", "--format", "csv").stdout)
    assert row["in"] == "crate.glb, limb.glb, twin.glb"
    built.build({}, "--external-images")
    assert built.json("inspect", "out")["repeated_textures"][0]["spare_bytes"] == 0


def test_one_file_in_full(here):
    gltf = rigs.limb(textured=True)
    gltf.json["skins"] = []
    gltf.skin([0, 1, gltf.node("socket", 0)])
    gltf.node("sword", gltf.find("socket"), mesh=gltf.mesh(gltf.primitive(np.eye(3) / 10)))
    path = here.artifact("a.rig", gltf)
    details = here.json("inspect", "a.rig")["assets"][0]["details"]
    # Of nine rings of nine, three lie below the blend, three in it and three above.
    assert details["influences"] == [3, 54, 27, 0, 0]
    assert [(j["name"], j["depth"], j["vertices"], j["meshes"], j["clips"]) for j in details["joints"]] == [
        ("joint0", 0, 54, 0, 0),
        ("joint1", 1, 54, 0, 1),
        ("socket", 1, 0, 1, 0),
    ]
    assert details["unused_joints"] == ["socket"]
    assert details["materials"][0]["textures"] == {"baseColor": 0}
    assert 0 < path.stat().st_size - sum(section["stored_bytes"] for section in details["sections"]) < 1024
    (clip,) = details["clips"]
    assert (clip["name"], clip["duration"], clip["keys"]) == ("bend", 1, 2)
    # The tip's rim is hypot(1, 0.25) from the elbow, and reaches that far both upwards and sideways as it bends.
    reach = math.hypot(1, 0.25)
    assert -1.2 * reach < clip["bounds"][0][0] <= -reach
    assert 1 + reach <= clip["bounds"][1][1] < 1 + 1.2 * reach

    text = here.run("inspect", "a.rig").stdout
    for part in (
        "├ joint1",
        "└ socket",
        "unused, holds 1 rigid primitive",
        "Influences per vertex",
        "Bytes by section",
    ):
        assert part in text
    joints = rows_of(here.run("inspect", "a.rig", "--table", "joints", "--format", "csv").stdout)
    assert [(row["joint"], row["parent"]) for row in joints] == [
        ("joint0", ""),
        ("joint1", "joint0"),
        ("socket", "joint0"),
    ]


def test_a_lossy_artifact_shows_its_error(here):
    model = model_of(rigs.limb())
    provenance = msgspec.structs.replace(model.provenance, accuracy=Accuracy(0.001, 0.0004, 0, 0.5))
    here.write("out/a.rig", write_artifact(replace(model, provenance=provenance)))
    assert "0.4 mm in clip 'bend' at 0.5 s; the tolerance is 1 mm" in here.run("inspect", "out/a.rig").stdout
    assert here.run("inspect", "out").stdout.splitlines()[1].endswith("0.4 mm")


def test_a_source_is_compiled_in_memory(here):
    here.write("a.glb", rigs.limb())
    census = here.json("inspect", "a.glb", "--collision")["assets"][0]["census"]
    assert (census["vertices"], census["collision_triangles"]) == (LIMB_VERTICES, LIMB_TRIANGLES)


def test_an_unreadable_file_is_an_error_beside_the_others(built):
    built.write("out/limb.rig", b"junk")
    assert "out/limb.rig\n  error" in built.run("inspect", "out", status=1).stdout
    result = built.run("inspect", "out", "--format", "csv", status=1)
    assert [row["file"] for row in rows_of(result.stdout)] == ["crate.rig", "long.rig"]
    assert "limb.rig" in result.stderr
    assert [asset["status"] for asset in built.json("inspect", "out", status=1)["assets"]] == [
        "passed",
        "failed",
        "passed",
    ]


def test_a_deep_chain_keeps_its_lines_short(here):
    gltf = rigs.limb()
    gltf.json["skins"] = []
    gltf.skin([0, rigs.add_joint_chain(gltf, 3000, 0, parent=1, prefix="link")[-1]])
    here.artifact("a.rig", gltf)
    lines = here.run("inspect", "a.rig", "--table", "joints").stdout.splitlines()
    assert (len(lines), max(map(len, lines)) < 120) == (3004, True)


@pytest.mark.parametrize("name", AWKWARD_NAMES, ids=range(len(AWKWARD_NAMES)))
def test_names_stay_text(here, name):
    here.artifact("a.rig", awkward_model(name))
    text = here.run("inspect", "a.rig").stdout
    assert_plain(text)
    assert "##" in name or "::" in name or printable(name) in text

    cell = rows_of(here.run("inspect", "a.rig", "--table", "clips", "--format", "csv").stdout)[0]["clip"]
    assert cell == ("'=1+1" if name == "=1+1" else printable(name))

    markdown = here.run("inspect", "a.rig", "--table", "joints", "--format", "markdown").stdout
    cells = [token.children for token in MarkdownIt("js-default", {"html": True}).parse(markdown) if token.children]
    assert {token.type for cell in cells for token in cell} == {"text"}
    assert printable(name) in ["".join(token.content for token in cell) for cell in cells]

    assert here.json("inspect", "a.rig")["assets"][0]["details"]["clips"][0]["name"] == name


def test_a_clip_s_box_is_six_numbers_in_csv(built):
    (row,) = rows_of(built.run("inspect", "out/limb.rig", "--table", "clips", "--format", "csv").stdout)
    (clip,) = built.json("inspect", "out/limb.rig")["assets"][0]["details"]["clips"]
    assert [[float(row[f"{end}_{axis}"]) for axis in "xyz"] for end in ("min", "max")] == clip["bounds"]


def test_a_table_still_goes_to_a_file_with_an_html_name(built):
    clips = ["inspect", "out/limb.rig", "--table", "clips"]
    assert "gets plain text" in built.run(*clips, "-o", "a.html").stderr
    assert (built.folder / "a.html").read_text() == built.run(*clips).stdout
    assert "not for HTML" in built.run(*clips, "--format", "html", status=2).stderr
    assert "No page is written" in built.run(*clips, "--format", "csv", "-o", "b.html", "--html", "b.html").stderr
    assert rows_of((built.folder / "b.html").read_text())[0]["clip"] == "bend"
