"""The player, clip bounds and export on real files, against three.js and the Khronos validator."""

from dataclasses import replace

import numpy as np
import pytest

import rigc
from rigc.formats.limits import WIDE
from rigc.runtime.clip_bounds import clip_bounds
from rigc.runtime.errors import PoseError
from rigc.runtime.export import export_glb
from support import outside
from support.playing import outside_artifacts
from support.references import cloud_distance, khronos_errors, three_poses_many

# three.js does not normalise rotation keys, as glTF tells it to, so it is less exact where they are not of unit length.
ROUGH_KEYS = {row["file"].split("/")[-1] for row in outside.corpus_index() if "integer-rotation-keys" in row["quirks"]}
ROUGH_KEYS.add("khronos_SimpleSkin.gltf")  # Its keys have three decimals, as in 0.707.


def samples_of(model):
    """The rest pose, and four instants between keys, spread over the clips."""
    clips = model.clips.records
    chosen = [(step * len(clips) // 4, (step + 0.381) / 4) for step in range(4 * bool(clips))]
    return [(None, 0), *((clip, clips[clip].duration * share) for clip, share in chosen)]


def unruled(model):
    return rigc.ModelSkeletonPlayer(replace(model, profile=WIDE))


def allowance(path, model):
    return model.size * (5e-4 if path.name in ROUGH_KEYS else 1e-5)


@pytest.fixture(scope="module")
def artifacts(tools):
    return outside_artifacts()


@pytest.fixture(scope="module")
def source_poses(artifacts):
    requests = {path: samples_of(artifact.model) for path, (artifact, trusted) in artifacts.items() if trusted}
    return dict(zip(requests, three_poses_many(requests.items()), strict=True))


@pytest.fixture(scope="module")
def exports(artifacts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for path, (artifact, _) in artifacts.items():
        (folder / f"{path.stem}.glb").write_bytes(export_glb(artifact))
    return {path: folder / f"{path.stem}.glb" for path in artifacts}


def test_poses_agree_with_three_js(artifacts, source_poses):
    assert len(source_poses) > 60
    for path, reference in source_poses.items():
        model = artifacts[path][0].model
        player = unruled(model)
        for sample, expected in zip(reference.samples, reference.positions, strict=True):
            assert cloud_distance(player.sample(*sample).positions(), expected) <= allowance(path, model), (
                path,
                sample,
            )


def test_instants_that_portable_refuses_raise(artifacts, corpus):
    model = artifacts[corpus / "quaternius_Enemy_2Legs_Gun.glb"][0].model
    player, weighted = rigc.ModelSkeletonPlayer(model), np.isfinite(model.skins.influence_bounds[:, 0, 0])
    refused = 0
    for clip, record in enumerate(model.clips.records):
        for pose in unruled(model).sample_many(clip, np.linspace(0, record.duration, 40)):
            if (np.linalg.det(pose.palettes[weighted]) > 0).all():
                player.sample(clip, pose.seconds)
            else:
                refused += 1
                with pytest.raises(PoseError):
                    player.sample(clip, pose.seconds)
    assert refused


def test_exports_are_valid_gltf(exports):
    assert {path.name: codes for path, codes in khronos_errors(exports.values()).items() if codes} == {}


def test_three_js_poses_an_export_as_its_source(artifacts, source_poses, exports):
    requests = [(exports[path], samples_of(artifact.model)) for path, (artifact, _) in artifacts.items()]
    for (path, (artifact, trusted)), exported in zip(artifacts.items(), three_poses_many(requests), strict=True):
        player = unruled(artifact.model)
        # Where three.js misreads the source, the repaired artifact is what the export must match.
        wanted = source_poses[path].positions if trusted else [player.sample(*s).positions() for s in exported.samples]
        for sample, got, expected in zip(exported.samples, exported.positions, wanted, strict=True):
            assert cloud_distance(got, expected) <= allowance(path, artifact.model), (path, sample)


def test_clip_bounds_are_tight(artifacts, corpus):
    ratios = []
    for path, (artifact, _) in artifacts.items():
        model = artifact.model
        if corpus not in path.parents or not len(model.draws):
            continue
        player = unruled(model)
        for clip, (low, high) in enumerate(clip_bounds(model)):
            points = player.sample_many(clip, np.linspace(0, player.duration(clip), 24)).positions()
            least, most = points.min(axis=0).min(axis=0), points.max(axis=0).max(axis=0)
            assert (low <= least).all(), (path, clip)
            assert (most <= high).all(), (path, clip)
            ratios.append(np.linalg.norm(high - low) / np.linalg.norm(most - least))
    # Denser sampling could only lower these.
    assert np.median(ratios) <= 1.2
    assert max(ratios) <= 1.6
