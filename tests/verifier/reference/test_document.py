"""The reference reads every sloppy form that the compiler takes, and to the same meaning."""

import numpy as np
import pytest

from support import rigs
from support.gltf_builder import Track
from support.verifying import source_of, verdict_of


def primitives(gltf):
    return gltf.json["meshes"][0]["primitives"]


def empty_submesh(gltf):
    empty = gltf.add("accessors", componentType=5123, count=0, type="SCALAR")
    primitives(gltf).insert(0, primitives(gltf)[0] | {"indices": empty})


def animated_matrix(gltf):
    turned = np.eye(4)
    turned[:3, :3] = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0].round(4)
    gltf.json["nodes"][0]["matrix"] = turned.T.ravel().tolist()
    gltf.clip("slide", Track(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))


@pytest.mark.parametrize(
    "change",
    [
        empty_submesh,
        animated_matrix,
        lambda gltf: primitives(gltf)[0]["targets"][0].update(NORMAL=-1),
        lambda gltf: gltf.json["nodes"][0].update(matrix=[], scale=[], mesh=None),
        lambda gltf: gltf.json["nodes"][1].update(mesh=0.0),
        lambda gltf: gltf.node(mesh=gltf.add("meshes", primitives=[])),
        lambda gltf: gltf.json["materials"][0].update(emissiveFactor=[0, 0, 0, 1], extras={"a": float("nan")}),
        lambda gltf: gltf.json["images"][0].update(uri=""),
        lambda gltf: gltf.json["textures"][0].update(sampler=gltf.add("samplers", magFilter=9987, wrapS=33071)),
        lambda gltf: gltf.use("KHR_lights_punctual", required=True),
    ],
)
def test_a_breach_with_a_clear_meaning(change):
    change(gltf := rigs.crate())
    assert verdict_of(gltf).findings == ()


def test_half_a_surrogate_pair_in_a_name():
    assert verdict_of(rigs.crate().gltf().replace(b'"base"', b'"base\\ud83d"')).findings == ()


def test_a_colon_in_a_file_name(tmp_path):
    assert verdict_of(rigs.crate().save(tmp_path / "rig:Body.gltf")).findings == ()


@pytest.mark.parametrize("name", ["crate.glb", "crate.gltf"])
def test_a_large_file_is_read_in_pieces_to_the_same_meaning(tmp_path, monkeypatch, name):
    monkeypatch.setattr("rigc.verifier.reference.files._HELD_BYTES", 0)
    assert verdict_of(rigs.crate().save(tmp_path / name)).findings == ()


def test_an_accessor_that_many_primitives_share_counts_once(monkeypatch):
    gltf = rigs.triangle(positions=np.zeros((10_000, 3)), indices=[0, 1, 2])
    primitives(gltf).extend(primitives(gltf) * 20)
    monkeypatch.setattr("rigc.verifier.reference.document.MAX_DECODED_BYTES", 120_000)
    assert len(source_of(gltf).draws) == 21
