"""Libraries of clips: rounded for their bodies, compiled again with them, and verified in pairs."""

import json
import re

import numpy as np
import pytest

import rigc
from rigc.compiler.tolerance import bodies
from support import rigs, shapes
from support.compiling import codes, compiled, finding_of, model_of
from support.gltf_builder import Gltf, Track, turn
from support.humanoids import Human
from support.project import graded, workspace
from support.references import cloud_distance
from support.verifying import errors, verdict_of
from support.walkers import walker

TOLERANCE = 1e-3
LOSSY = ("--tolerance", "1mm")

here = pytest.fixture(workspace)


def figure(radius=None, *, clips=False, morph=False):
    """Three short bones. A wide mesh around them reaches far beyond anything that the bones alone show."""
    gltf = Gltf()
    joints = rigs.add_joint_chain(gltf, 3, 0.1)
    rng, times, tracks = np.random.default_rng(0), np.linspace(0, 1, 12), []
    if radius:
        mesh = shapes.tube(0.3, radius, 4, 5)
        mesh |= rigs.chain_influences(mesh["positions"][:, 1] * 10 - 0.5, 3)
        if morph:
            mesh["targets"] = [{"POSITION": 0 * mesh["NORMAL"]}, {"POSITION": mesh["NORMAL"] * radius}]
        node = gltf.node("skin", mesh=gltf.mesh(gltf.primitive(**mesh)), skin=gltf.skin(joints))
        tracks += [Track(node, "weights", times, np.random.default_rng(1).random(24))] * morph
    if clips:
        tracks += [Track(j, "rotation", times, [turn(rng.normal(size=3), 40) for _ in times]) for j in joints]
        gltf.clip("sway", Track(1, "translation", [0], [[0, 0.1, 0]]), *tracks)
    return gltf


def pair_error(body, library, exact_body, exact_library=None):
    """The furthest that a vertex of the pair is from the nearest one of the exact pair."""
    players = [rigc.ModelSkeletonPlayer.create(each) for each in (body, library)]
    exact = [rigc.ModelSkeletonPlayer(model_of(each)) for each in (exact_body, exact_library or figure(clips=True))]
    times = np.random.default_rng(2).random(150)
    after, before = (one.with_clips(other).sample_many(0, times).positions() for one, other in (players, exact))
    return max(map(cloud_distance, before, after))


def statuses(here, *flags):
    return {asset["source"]: asset["status"] for asset in here.json("compile", *flags)["assets"]}


@pytest.fixture
def project(here):
    here.configure('[options]\ntolerance = "1mm"\n[[override]]\nmatch = "b*.glb"\noptions.clips = "models/moves.glb"')
    models = {"big.glb": figure(3), "bit.glb": figure(0.5), "crate.glb": rigs.crate(), "moves.glb": figure(clips=True)}
    here.build(models)
    return here


def test_alone_a_library_strays_on_a_body_and_says_so():
    result = compiled(figure(clips=True), tolerance="1mm")
    assert "not for the vertices" in finding_of(result, "LIBRARY_UNMEASURED", "warning").message
    assert pair_error(compiled(figure(3)).artifact, result.artifact, figure(3)) > 3 * TOLERANCE
    assert not compiled(figure(clips=True)).findings


def test_each_pair_keeps_the_tolerance(project):
    assert TOLERANCE / 4 < pair_error("out/big.rig", "out/moves.rig", figure(3)) < TOLERANCE
    assert pair_error("out/bit.rig", "out/moves.rig", figure(0.5)) < TOLERANCE
    report = project.json("verify", "out", "--no-render")
    assert graded(report) == graded(project.json("validate")) == set()
    assert graded(project.json("validate", "models/moves.glb")) == set()
    pairs = {asset["source"]: asset["details"].get("pairs") for asset in report["assets"]}
    assert (pairs["big.glb"][0]["library"], pairs["crate.glb"]) == ("moves.rig", None)
    assert TOLERANCE / 4 < pairs["big.glb"][0]["distance"] < TOLERANCE
    summary = " ".join(project.run("verify", "out", "--no-render").stdout.split())
    assert re.search(r"in 2 pairs, worst vertex 0\.\d+ mm of big\.glb with moves\.rig", summary)


def test_a_library_is_compiled_again_with_its_bodies_and_with_nothing_else(project):
    def compiled_now():
        return {source for source, status in statuses(project).items() if status == "compiled"}

    assert compiled_now() == set()
    project.write("models/crate.glb", rigs.crate(morph=False))
    assert compiled_now() == {"crate.glb"}
    project.write("models/bit.glb", figure(6))
    assert ("moves.glb", "OUTPUT_STALE") in graded(project.json("validate", status=1))
    assert compiled_now() == {"bit.glb", "moves.glb"}
    assert pair_error("out/bit.rig", "out/moves.rig", figure(6)) < TOLERANCE
    (project.folder / "models/bit.glb").unlink()
    assert compiled_now() == {"moves.glb"}
    config = (project.folder / "rigc.toml").read_text()
    project.write("rigc.toml", f'{config}\noptions.tolerance = "0.2mm"')
    assert compiled_now() == {"big.glb", "moves.glb"}
    assert pair_error("out/big.rig", "out/moves.rig", figure(3)) < TOLERANCE / 5
    project.write("rigc.toml", config.replace('"models/moves.glb"', '"none"\noptions.tolerance = "0.2mm"'))
    assert ("big.glb", "OUTPUT_STALE") in graded(project.json("validate", status=1))


def test_a_build_of_one_file_remembers_the_other_bodies(project):
    assert statuses(project, "models/moves.glb") == {"moves.glb": "cached"}
    project.write("models/big.glb", figure(30))
    (finding,) = project.json("compile", "models/big.glb")["findings"]
    assert finding["code"] == "LIBRARY_STALE"
    assert ("big.glb", "VERIFY_PAIR") in graded(project.json("verify", "out/big.rig", "--no-render", status=1))
    assert statuses(project, "models/moves.glb") == {"moves.glb": "compiled"}
    assert graded(project.json("verify", "out", "--no-render")) == set()


def test_a_refused_body_does_not_take_the_library_with_it(project):
    project.write("models/bit.glb", b"not a model")
    assets = project.json("compile", status=1)["assets"]
    assert [asset["source"] for asset in assets if asset["status"] == "refused"] == ["bit.glb"]


def test_verify_catches_a_library_that_was_not_rounded_for_its_body(here, monkeypatch):
    monkeypatch.setattr(bodies, "Pairing", _unmoved(bodies.Pairing))
    here.build({"big.glb": figure(3), "moves.glb": figure(clips=True)}, *LOSSY, "--clips", _saved(here))
    assert ("big.glb", "VERIFY_PAIR") in graded(here.json("verify", "out", "--no-render", status=1))
    library = model_of(figure(3, clips=True), only_clips=True, tolerance="1mm")
    assert errors(verdict_of(figure(3, clips=True), library)) == {"VERIFY_PAIR"}


def _saved(here):
    return here.write("models/moves.glb", figure(clips=True))


def _unmoved(pairing):
    def make(*arguments):
        made = pairing(*arguments)
        made.metres = 1.0
        return made

    return make


def test_a_job_and_the_api_give_the_library_of_a_build(project):
    paths = ["models/big.glb", "models/bit.glb"]
    project.run("job", "write", "models/moves.glb", "-o", "m.job", *LOSSY, *(f"--body={path}" for path in paths))
    project.run("job", "run", "m.job", "-o", "m.rig")
    from_api = rigc.compile_model("models/moves.glb", {"tolerance": "1mm"}, bodies=paths).content_id
    assert rigc.read_artifact("m.rig").content_id == rigc.read_artifact("out/moves.rig").content_id == from_api
    project.write(paths[0], figure(2))
    project.run("job", "run", "m.job", "-o", "m.rig", status=1)
    project.run("job", "write", "models/moves.glb", "-o", "m.job")
    assert not {"bodies", "add_clips"} & set(json.loads((project.folder / "m.job").read_bytes()))


@pytest.mark.parametrize("flags", [(), ("--prune",)])
def test_morph_tracks_are_rounded_for_the_body_too(here, flags):
    library = here.write("models/moves.glb", figure(0.02, clips=True, morph=True))
    here.build({"big.glb": figure(3, morph=True)}, *LOSSY, "--clips", library, *flags)
    exact = figure(3, morph=True), figure(0.02, clips=True, morph=True)
    assert pair_error("out/big.rig", "out/moves.rig", *exact) < TOLERANCE
    assert graded(here.json("verify", "out", "--no-render")) == set()


def test_an_edited_library_is_verified_as_edited(here):
    here.configure(
        '[options]\ntolerance = "1mm"\n[[override]]\nmatch = "body.glb"\n'
        'options = {clips = "models/moves.glb", drop_clips = "*"}\n[[override]]\nmatch = "moves.glb"\n'
        'options = {only_clips = true, in_place_turn = "go", cut_clips = [{name = "go", take = 0, start = 0.2}]}'
    )
    here.build({"body.glb": walker(prop=True), "moves.glb": walker(prop=True)})
    report = here.json("verify", "out", "--no-render")
    assert graded(report) == set()
    assert report["assets"][0]["details"]["pairs"][0]["distance"] < TOLERANCE


def test_a_body_leaves_room_for_the_clips_that_are_added_to_its_library(here):
    here.configure(
        '[options]\ntolerance = "1mm"\n[[override]]\nmatch = "body.glb"\noptions.clips = "models/moves.glb"\n'
        '[[override]]\nmatch = "moves.glb"\noptions = {add_clips = "donor.glb", only_clips = true}'
    )
    here.write("donor.glb", Human(mesh=False).gltf())
    here.build(dict.fromkeys(("body.glb", "moves.glb"), Human("unreal", clip=None).gltf()))
    assert graded(here.json("verify", "out", "--no-render")) == set()
    library = rigc.compile_model("models/moves.glb", add_clips=["donor.glb"]).artifact
    exact, lossy = (rigc.ModelSkeletonPlayer.create(each).with_clips(library) for each in (library, "out/body.rig"))
    before, after = (each.sample_many(0, np.linspace(0, exact.duration(0), 20)).positions() for each in (exact, lossy))
    assert max(map(cloud_distance, before, after)) < TOLERANCE / 2
    assert set(statuses(here).values()) == {"cached"}
    here.write("donor.glb", Human(mesh=False, arms_down=45).gltf())
    assert set(statuses(here).values()) == {"compiled"}


def test_one_character_splits_into_a_body_and_a_library():
    whole = figure(3, clips=True)
    body, library = (compiled(whole, tolerance="1mm", **each) for each in ({"drop_clips": "*"}, {"only_clips": True}))
    assert (library.census.vertices, library.census.clips, codes(library, "warning")) == (0, 1, set())
    assert TOLERANCE / 4 < pair_error(body.artifact, library.artifact, figure(3)) < TOLERANCE
    assert errors(verdict_of(whole, rigc.read_artifact(library.artifact).model)) == set()


def test_only_clips_names_what_no_body_will_get():
    gltf = rigs.limb(morph=True, textured=True)
    del gltf.json["nodes"][1]["name"]
    result = compiled(gltf, only_clips=True)
    model = rigc.read_artifact(result.artifact).model
    assert (model.meshes, model.surfaces.images, len(model.clips.nodes)) == ([], [], 1)
    assert codes(result, "warning") == {"MORPH_TRACKS_DROPPED", "CLIPS_UNMATCHED"}
    assert errors(verdict_of(gltf, model)) == set()
