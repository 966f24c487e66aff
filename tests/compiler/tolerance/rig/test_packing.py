import numpy as np
import pytest
from scipy.spatial import KDTree

import rigc
from support import rigs, shapes
from support.compiling import artifact_of, corners, model_of
from support.gltf_builder import Gltf, turn
from support.lossy import dancer


def rough_sheet(side=24, seed=0):
    """Normals, tangents, UVs and colours that follow nothing. The first normal faces backwards."""
    random, mesh = np.random.default_rng(seed), shapes.sheet(side, side)
    normals, tangents = random.normal(size=(2, side * side, 3))
    normals[0] = 0, 0, -1
    normals, tangents = (each / np.linalg.norm(each, axis=1)[:, None] for each in (normals, tangents))
    return mesh | {
        "NORMAL": normals,
        "TANGENT": np.column_stack([tangents, random.choice([-1, 1], side * side)]),
        "TEXCOORD_0": random.uniform(-3, 3, (side * side, 2)),
        "COLOR_0": random.random((side * side, 4)),
        "targets": [{"POSITION": normals / 9, "NORMAL": tangents / 3}],
    }


def model_with(*meshes, **fields):
    gltf = Gltf()
    gltf.node(mesh=gltf.mesh(*(gltf.primitive(**(mesh | fields)) for mesh in meshes)))
    return gltf


def changes(gltf, name):
    """For each vertex, how the named array differs from the exact one."""
    exact, lossy = model_of(gltf).geometry, model_of(gltf, tolerance="1mm").geometry
    partners = KDTree(exact.positions).query(lossy.positions)[1]
    return getattr(lossy, name) - getattr(exact, name)[partners]


@pytest.mark.parametrize(("name", "degrees"), [("normals", 1), ("tangents", 2)])
def test_directions_keep_their_documented_bounds(name, degrees):
    worst = np.linalg.norm(changes(model_with(rough_sheet()), name), axis=1).max()
    assert degrees / 2 < np.degrees(worst) <= degrees * 1.003


@pytest.mark.parametrize("spread", [0.05, 0.3])
def test_normals_keep_their_bound_in_the_bytes_that_rigloader_uploads(spread):
    sheet = rough_sheet(60)
    normals = (0, 0, 1) + spread * sheet["NORMAL"]
    gltf = model_with(sheet, NORMAL=normals / np.linalg.norm(normals, axis=1)[:, None])
    exact, lossy = model_of(gltf).geometry, model_of(gltf, tolerance="1mm").geometry
    wanted = exact.normals[KDTree(exact.positions).query(lossy.positions)[1]]
    uploaded = np.floor(lossy.normals.astype(np.float64) * 127 + 0.5)
    uploaded /= np.linalg.norm(uploaded, axis=1)[:, None]
    assert np.degrees(np.linalg.norm(uploaded - wanted, axis=1).max()) <= 1


@pytest.mark.parametrize(("name", "bound"), [("uv0", 1 / 8192), ("colors", 1 / 2040), ("morph_normals", 1 / 256)])
def test_components_keep_their_documented_bounds(name, bound):
    assert bound / 2 < np.abs(changes(model_with(rough_sheet()), name)).max() <= bound + 3e-7


def test_a_texture_transform_makes_uvs_finer():
    gltf = model_with(rough_sheet(), material=0)
    material = rigs.add_material(gltf)
    slot = gltf.json["materials"][material]["pbrMetallicRoughness"]["baseColorTexture"]
    slot["extensions"] = {"KHR_texture_transform": {"scale": [16, -1]}}
    gltf.use("KHR_texture_transform")
    assert 16 * np.abs(changes(gltf, "uv0")).max() <= 1 / 8192 + 4e-6


def test_byte_colours_and_huge_uvs_come_back_as_they_were():
    mesh = rough_sheet()
    gltf = model_with(mesh, COLOR_0=np.uint8(mesh["COLOR_0"] * 255), TEXCOORD_0=mesh["TEXCOORD_0"] * 1e20)
    assert not changes(gltf, "colors").any()
    assert not changes(gltf, "uv0").any()


def test_seams_stay_closed_between_primitives_and_between_meshes():
    gltf = rigs.limb(3, rings=12, sides=7, clip=True)
    tube = shapes.tube(3, 0.25, 12, 7)
    tube |= rigs.chain_influences(tube["positions"][:, 1] - 0.5, 3)
    triangles = tube.pop("indices")
    gltf.json["meshes"][0]["primitives"] = [gltf.primitive(indices=triangles[at::3], **tube) for at in (0, 1)]
    other = gltf.mesh(gltf.primitive(indices=triangles[2::3], targets=[{"POSITION": tube["NORMAL"]}], **tube))
    gltf.node("patches", mesh=other, skin=0)
    geometry = model_of(gltf, tolerance="3mm").geometry
    assert len(np.unique(np.hstack([geometry.positions, geometry.joints, geometry.weights]), axis=0)) == 12 * 7


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [1, 3, 0, 4, 2]])
def test_seams_stay_closed_between_skins(order):
    gltf, random, node = Gltf(), np.random.default_rng(0), None
    for _ in range(5):
        node = gltf.node(None, node, translation=random.normal(size=3), rotation=turn(random.normal(size=3), 50))
    seam, nodes = random.normal(size=(30, 3)), np.array([random.permutation(5)[:4] for _ in range(60)])
    weights = np.tile([[0.5, 0.5, 0, 0], [0.25] * 4], (30, 1))
    for joints, width in ((range(5), 1), (order, 9)):
        positions = np.vstack([seam, width * random.normal(size=(30, 3))])
        primitive = gltf.primitive(positions, JOINTS_0=np.argsort(joints)[nodes] * (weights > 0), WEIGHTS_0=weights)
        gltf.node(mesh=gltf.mesh(primitive), skin=gltf.skin(joints))
    gltf.json["nodes"][2]["rotation"] = turn("x", 70)  # Away from the bind pose, so that the weights matter.
    posed = rigc.ModelSkeletonPlayer(model_of(gltf, tolerance="0.1%")).sample().positions()
    assert len(KDTree(posed).query_pairs(1e-9)) == 30


def test_weights_still_sum_to_one():
    weights = model_of(dancer(), tolerance="1%").geometry.weights
    assert np.abs(weights[weights.any(axis=1)].sum(axis=1, dtype=float) - 1).max() < 2e-7


@pytest.mark.parametrize("blended", [False, True])
def test_every_triangle_keeps_its_winding_and_a_blended_one_its_place(blended):
    mesh = shapes.tube(2, 0.5, 6, 8)
    triangles = np.random.default_rng(0).permutation(mesh["indices"])
    gltf = model_with(mesh, indices=np.vstack([triangles, triangles[:9], triangles[:9, ::-1]]), material=0)
    gltf.material(alphaMode="BLEND" if blended else "OPAQUE")
    traits = []
    for model in (model_of(gltf), model_of(gltf, tolerance="0.01mm")):
        points = corners(model, "positions").astype(float)
        faces = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
        traits.append(np.hstack([points.mean(axis=1), faces]) @ np.sqrt([2, 3, 5, 7, 11, 13]))
    assert (traits[1] if blended else np.sort(traits[1])) == pytest.approx(
        traits[0] if blended else np.sort(traits[0]), abs=2e-4
    )


def test_a_mirrored_half_costs_almost_nothing():
    half = rough_sheet(30)
    half = {
        "positions": half["positions"] + half["NORMAL"] / 90 + 0.1,
        "indices": half["indices"],
        "NORMAL": half["NORMAL"],
    }
    sizes = []
    for axes in ((-1, 1, 1), (-1.3, 0.9, 1)):
        whole = {
            "positions": np.vstack([half["positions"], half["positions"] * axes]),
            "NORMAL": np.vstack([half["NORMAL"], half["NORMAL"] * np.sign(axes)]),
            "indices": np.vstack([half["indices"], half["indices"][:, ::-1] + 900]),
        }
        sections = artifact_of(model_with(whole), tolerance="0.1mm").sections
        sizes.append(sum(each.stored_bytes for each in sections if each.tag in ("POSN", "NORM")))
    assert sizes[0] < 0.6 * sizes[1]


def test_one_small_morph_among_many_primitives():
    gltf = rigs.triangle(targets=[{"POSITION": np.eye(3) / 7}])
    gltf.node(mesh=gltf.mesh(*[gltf.primitive(**shapes.sheet())] * 1_200))
    assert model_of(gltf, tolerance="1mm").geometry.morph_positions.max() == pytest.approx(1 / 7, abs=1e-3)
