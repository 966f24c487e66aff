"""--fit as a whole: on broken drafts, on the shared models, and against three.js and the Khronos validator."""

import json

import numpy as np
import pytest

import rigc
from support import outside, rigs
from support.compiling import codes, compiled, model_of
from support.fitting import long_rig, needy_limb
from support.gltf_builder import Track
from support.golden import puppet
from support.references import cloud_distance, khronos_errors, three_poses_many


@pytest.mark.parametrize("make", [puppet, rigs.crate, lambda: rigs.chain(64, weighted=10)])
def test_a_valid_source_is_untouched(make):
    assert compiled(make(), fit=True).artifact == compiled(make()).artifact


@pytest.mark.parametrize("name", outside.case_files())
def test_case(cases, name):
    expected = json.loads((cases / "expected.json").read_text(encoding="utf-8"))[name]
    strict, result = compiled(cases / name), compiled(cases / name, fit=True)
    assert result.ok if expected["fit"] == "ok" else expected["fit"] in codes(result), result.findings
    assert ("--fit" in strict.rescued_by) == (expected["strict"] != expected["fit"])
    assert strict.content_id in (None, result.content_id)
    assert codes(strict) <= codes(result) | codes(result, "warning")


def test_the_one_corpus_file_that_cannot_fit_compiles_wide(corpus):
    assert len(model_of(corpus / "khronos_RecursiveSkeletons.glb", profile="wide").skins) == 84


def test_a_model_without_clips_does_not_report_zero(corpus):
    (repair,) = model_of(corpus / "assimp_quad_skin_8influences.glb", fit=True).provenance.repairs
    assert repair.distance > 0


def spoil_position(gltf):
    gltf.attribute("POSITION")[[5, 9, 10]] = np.nan


def spoil_bind(gltf):
    gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])[2] = np.nan


def spoil_key(gltf):
    gltf.data(gltf.json["animations"][0]["samplers"][0]["output"])[0] = np.nan


def overflow_poses(gltf):
    for node in gltf.json["nodes"]:
        node["scale"] = [1e6] * 3


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (spoil_position, "ACCESSOR_INVALID_FLOAT"),
        (spoil_bind, "ACCESSOR_INVALID_FLOAT"),
        (spoil_key, "ACCESSOR_INVALID_FLOAT"),
        (overflow_poses, "NUMERIC_BUDGET"),
        (lambda gltf: gltf.json["skins"][0]["joints"].insert(0, 999), "UNRESOLVED_REFERENCE"),
        (lambda gltf: gltf.json["skins"][0]["joints"].clear(), "SKIN_JOINT_LIMIT"),
        (
            lambda gltf: gltf.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": 999}}),
            "UNRESOLVED_REFERENCE",
        ),
        (lambda gltf: gltf.json["skins"][0].update(inverseBindMatrices=0), "SKIN_IBM_INVALID_FORMAT"),
    ],
)
def test_a_fault_without_a_repair_among_those_with_one(spoil, code):
    gltf = needy_limb()
    spoil(gltf)
    assert code in codes(compiled(gltf, fit=True, max_repair_error="1%"))
    assert compiled(gltf).rescued_by == ()


def test_the_wide_player_draws_zero_scale_and_mixed_mirroring():
    gltf = rigs.limb(2, clip=False)
    gltf.clip("fold", Track(1, "scale", [0, 1, 2], [[1, 1, 1], [0, 0, 0], [-1, 1, 1]]))
    wide, portable = (rigc.ModelSkeletonPlayer(model_of(gltf, profile=name)) for name in ("wide", "portable"))
    rest = wide.sample(None, 0, False).positions()
    tip = rest[:, 1] >= 1.5
    assert wide.sample(0, 1, False).positions()[tip] == pytest.approx(np.tile([0, 1, 0], (tip.sum(), 1)))
    assert wide.sample(0, 2, False).positions()[tip] == pytest.approx(rest[tip] * (-1, 1, 1))
    for seconds in (1, 2):
        with pytest.raises(rigc.PoseError):
            portable.sample(0, seconds, False)


@pytest.fixture(scope="module")
def repaired(corpus, cases, tmp_path_factory):
    """The artifact of each shared or built source that only --fit lets compile, by its path."""
    folder = tmp_path_factory.mktemp("sources")
    morphed = long_rig(targets=[{"POSITION": np.random.default_rng(0).random((160, 3))}])
    morphed.clip("puff", Track(80, "weights", [0, 1], [0, 1]))
    built = [morphed.save(folder / "morphed.glb"), needy_limb().save(folder / "needy.glb")]
    expected = json.loads((cases / "expected.json").read_text(encoding="utf-8"))
    small = [cases / name for name, case in expected.items() if case["strict"] != case["fit"]]
    results = {
        path: compiled(path, fit=True) for path in [*(corpus / name for name in outside.corpus_files()), *small, *built]
    }
    assert [path.name for path, result in results.items() if not result.ok] == ["khronos_RecursiveSkeletons.glb"]
    artifacts = {path: rigc.read_artifact(result.artifact) for path, result in results.items() if result.ok}
    return {path: artifact for path, artifact in artifacts.items() if artifact.model.provenance.repairs}


def test_exports_of_repaired_models_are_valid_gltf(repaired, tools, tmp_path):
    exports = [tmp_path / f"{path.stem}.glb" for path in repaired]
    for path, artifact in zip(exports, repaired.values(), strict=True):
        path.write_bytes(rigc.export_glb(artifact))
    assert len(exports) > 20
    assert {path.name: errors for path, errors in khronos_errors(exports).items() if errors} == {}
    assert [path.name for path in exports if not compiled(path).ok] == []


def test_repairs_that_move_nothing_agree_with_three_js(repaired, tools):
    still = {
        path: artifact.model
        for path, artifact in repaired.items()
        if not any(each.distance or each.code.endswith("OOB") for each in artifact.model.provenance.repairs)
    }
    assert {"mesh2motion_dragon.glb", "no_common_root.glb", "morphed.glb"} <= {path.name for path in still}
    requests = []
    for path, model in still.items():
        moments = [(at, clip.duration * 0.37) for at, clip in enumerate(model.clips.records)]
        requests.append((path, [(None, 0), *moments[:: len(moments) // 4 + 1]]))
    for (path, model), reference in zip(still.items(), three_poses_many(requests), strict=True):
        player = rigc.ModelSkeletonPlayer(model)
        for (clip, seconds), positions in zip(reference.samples, reference.positions, strict=True):
            distance = cloud_distance(player.sample(clip, seconds, False).positions(), positions)
            assert distance < 1e-5 * model.size, (path.name, clip)
