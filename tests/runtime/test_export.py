"""Exports of built models, judged by the Khronos validator, three.js and pygltflib's parser."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pygltflib
import pytest
from numpy.testing import assert_array_equal

import rigc
from rigc.formats.export.glb import write_glb
from rigc.formats.export.style import Style
from rigc.runtime.export import export_glb
from support import rigs, shapes
from support.awkward_rigs import (
    EXTRAS,
    GLOW,
    factors_out_of_range,
    odd_surfaces,
    one_mesh_skinned_and_rigid,
    short_clips,
    skeleton_only,
    split_with_morphs,
)
from support.compiling import artifact_of, compiled, corners, document_of, model_of, triangle_set
from support.gltf_builder import Track
from support.plain_evaluator import posed_vertices
from support.random_rigs import random_rig
from support.references import cloud_distance, khronos_errors, run_node, three_poses_many

BUILT = {
    "random": lambda: random_rig(5),
    "textured": lambda: rigs.limb(normal_map=True, morph=True, interpolation="CUBICSPLINE"),
    "split": split_with_morphs,
    "shared mesh": one_mesh_skinned_and_rigid,
    "surfaces": odd_surfaces,
    "factors": factors_out_of_range,
    "short clips": short_clips,
}
LOSSY = ("random", "textured", "split")


def without_tracks(model):
    records = [msgspec.structs.replace(clip, track_count=0) for clip in model.clips.records]
    arrays = {name: value[:0] for name, value in vars(model.clips).items() if name in model.clips.__annotations__}
    return replace(model, clips=type(model.clips)(**arrays | {"records": records}))


@pytest.fixture(scope="module")
def exports(tools, tmp_path_factory):
    """{(name, meshopt): path}"""
    folder, paths = tmp_path_factory.mktemp("built"), {}
    models = {name: model_of(build(), fit=True) for name, build in BUILT.items()}
    models |= {"skeleton": model_of(skeleton_only()), "no tracks": without_tracks(models["short clips"])}
    models |= {f"lossy {name}": model_of(BUILT[name](), fit=True, tolerance="1mm") for name in LOSSY}
    for name, model in models.items():
        for meshopt in (False, True):
            paths[name, meshopt] = folder / f"{name}{meshopt}.glb"
            paths[name, meshopt].write_bytes(write_glb(model, Style(meshopt)))
    return paths


def test_the_validator_finds_no_error(exports):
    assert {path.name: codes for path, codes in khronos_errors(exports.values()).items() if codes} == {}


def test_three_js_poses_exports_as_the_specification_poses_their_sources(exports):
    samples = [(None, 0), (0, 0.3), (0, 0.9)]
    posed = iter(three_poses_many([(exports[name, meshopt], samples) for name in BUILT for meshopt in (False, True)]))
    for name, build in BUILT.items():
        plain, packed = next(posed), next(posed)
        for sample, got, unpacked in zip(samples, plain.positions, packed.positions, strict=True):
            expected = posed_vertices(build(), *sample)
            assert cloud_distance(got, expected) < 1e-5 * np.linalg.norm(np.ptp(expected, axis=0)), (name, sample)
            assert cloud_distance(got, unpacked) == 0, (name, sample)


def test_the_three_js_loader_decodes_meshopt_and_keeps_each_duration(exports):
    script = """
        import fs from 'node:fs';
        import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
        import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
        const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder), durations = [];
        for (const file of process.argv.slice(1)) {
          const gltf = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, '');
          durations.push(gltf.animations.map((clip) => [clip.name, clip.duration]));
        }
        console.log(JSON.stringify(durations));"""
    files = [exports[name, meshopt] for name in ("short clips", "no tracks") for meshopt in (False, True)]
    durations = json.loads(run_node("--input-type=module", "-e", script, *files))
    assert durations == [[["folded", 3], ["ends early", 3], ["instant", 0]]] * 4


@pytest.mark.parametrize("meshopt", [False, True])
def test_an_export_compiles_to_the_same_values(meshopt):
    artifact = artifact_of(BUILT["textured"]())
    first, second = artifact.model, model_of(export_glb(artifact, meshopt=meshopt))
    arrays = ("positions", "normals", "tangents", "uv0", "joints", "weights", "morph_positions")
    assert triangle_set(corners(second, *arrays), 6) == triangle_set(corners(first, *arrays), 6)
    assert_array_equal(second.clips.rotations, first.clips.rotations)
    assert [image.data for image in second.surfaces.images] == [image.data for image in first.surfaces.images]


def test_meshopt_is_smaller_and_declared():
    artifact = artifact_of(rigs.limb(rings=200, sides=32))
    packed = export_glb(artifact, meshopt=True)
    assert len(packed) < len(export_glb(artifact)) / 2
    assert document_of(packed)["extensionsRequired"] == ["EXT_meshopt_compression"]


def test_names_and_extras_survive_empty_values_too():
    gltf = rigs.limb(textured=True)
    source = gltf.json
    kinds = ("scenes", "nodes", "meshes", "skins", "materials", "textures", "images", "animations")
    for kind in kinds:
        source[kind][0] |= {"name": f"my {kind}", "extras": EXTRAS}
    source["extras"], source["meshes"][0]["primitives"][0]["extras"] = [], 0
    source["asset"] |= {"copyright": "© me", "extras": EXTRAS}
    data = export_glb(artifact_of(gltf))
    exported = document_of(data)
    del exported["animations"][0]["extras"]["clipBounds"]
    assert [(exported[kind][0]["name"], exported[kind][0]["extras"]) for kind in kinds] == [
        (f"my {kind}", EXTRAS) for kind in kinds
    ]
    assert (exported["extras"], exported["meshes"][0]["primitives"][0]["extras"]) == ([], 0)
    assert (exported["asset"]["copyright"], exported["asset"]["extras"]) == ("© me", EXTRAS)
    assert "extensionsUsed" not in exported


def test_a_second_parser_reads_it():
    parsed = pygltflib.GLTF2.load_from_bytes(export_glb(artifact_of(rigs.limb())))
    assert [node.name for node in parsed.nodes] == ["joint0", "joint1", "limb"]
    assert parsed.buffers[0].byteLength == len(parsed.binary_blob())


@pytest.mark.parametrize("extras", [None, "a note"])
def test_clip_bounds_are_written_as_extras(extras):
    gltf = rigs.triangle()
    gltf.clip("slide", Track(0, "translation", [0, 1], [[0, 0, 0], [4, 0, 0]]), extras=extras)
    (animation,) = document_of(export_glb(compiled(gltf).artifact))["animations"]
    bounds = (animation["samplers"][0] if extras else animation)["extras"]["clipBounds"]
    assert [*bounds["min"], *bounds["max"]] == pytest.approx([0, 0, 0, 5, 1, 0], abs=0.3)
    assert extras in (None, animation["extras"])


def test_extensions_are_declared_and_required_only_without_a_fallback():
    document = document_of(export_glb(artifact_of(odd_surfaces())))
    assert document["extensionsUsed"] == ["EXT_texture_webp", "KHR_materials_specular", "KHR_texture_transform"]
    assert document["extensionsRequired"] == ["EXT_texture_webp"]


def test_nodes_outside_the_scene_stay_outside():
    document = document_of(export_glb(artifact_of(skeleton_only())))
    assert (document["nodes"][3], document["scenes"]) == ({"name": "elsewhere"}, [{"nodes": [0]}])


def test_a_morph_that_moves_few_vertices_is_stored_sparsely():
    tube = shapes.tube(2, 0.25, 100, 16)
    deltas = np.zeros_like(tube["positions"])
    deltas[5] = [1, 2, 3]
    data = export_glb(artifact_of(rigs.triangle(**tube, targets=[{"POSITION": deltas}, {"POSITION": 0 * deltas}])))
    assert [each["sparse"]["count"] for each in document_of(data)["accessors"] if "sparse" in each] == [1, 1]
    assert model_of(data).geometry.morph_positions.sum(axis=0).tolist() == [1, 2, 3]


def test_external_images_are_embedded_or_missed_by_name(tmp_path):
    result = compiled(rigs.crate(), external_images=True)
    with pytest.raises(rigc.ArtifactError, match="outside the artifact"):
        export_glb(result.artifact)
    ((name, image),) = result.images.items()
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / name).write_bytes(image)
    (tmp_path / "crate.rig").write_bytes(result.artifact)
    assert image in export_glb(tmp_path / "crate.rig")


def test_three_js_poses_lossy_exports_within_the_tolerance_of_their_sources(exports):
    samples = [(None, 0), (0, 0.3), (0, 0.9)]
    for name, posed in zip(
        LOSSY, three_poses_many([(exports[f"lossy {name}", True], samples) for name in LOSSY]), strict=True
    ):
        for sample, got in zip(samples, posed.positions, strict=True):
            assert cloud_distance(got, posed_vertices(BUILT[name](), *sample)) < 1.05e-3, (name, sample)


def test_a_bright_glow_keeps_its_light_and_other_factors_are_clamped():
    artifact = artifact_of(factors_out_of_range())
    [material] = document_of(export_glb(artifact))["materials"]
    assert (material["emissiveFactor"], material["extensions"][GLOW]) == ([1, 0.25, 0], {"emissiveStrength": 12})
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 1]
    assert artifact.model.surfaces.materials[0]["emissiveFactor"] == [4, 1, 0]
