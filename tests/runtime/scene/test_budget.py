import io

import pytest
from PIL import Image

from rigc.runtime.scene.world import World
from support import rigs
from support.compiling import compiled
from support.worlds import refused, stocked_folder

folder = pytest.fixture(stocked_folder)


def test_4096_matrices_are_accepted_and_4097_refused(folder):
    world = World(folder, models={"crowd": {"artifact": "chain64.rig", "grid": {"columns": 8, "rows": 8}}})
    assert world.budget.palette_matrices == sum(len(item.palette) for item in world.present().objects) == 4_096
    finding = refused(world.add_model, "straw", "one.rig")
    assert finding.code == "PALETTE_LIMIT"
    assert "needs 4,097 palette matrices" in finding.message
    assert finding.message.endswith("chain64.rig with 4,096 (64 × 64, as crowd), one.rig with 1 (1 × 1, as straw)")
    assert world.budget.palette_matrices == 4_096
    world.set(profile="wide")
    world.add_model("straw", "one.rig")
    assert world.budget.palette_matrices == 4_097


def test_each_primitive_counts_its_whole_skin(folder):
    gltf = rigs.limb(5)
    gltf.json["meshes"][0]["primitives"] *= 3
    (folder / "parts.rig").write_bytes(compiled(gltf).artifact)
    assert World(folder, models={"a": {"artifact": "parts.rig", "grid": {"rows": 2}}}).budget.palette_matrices == 30


def test_gpu_bytes_in_closed_form(folder):
    world = World(folder, models={"a": {"artifact": "limb.rig", "grid": {"rows": 10}}, "b": {"artifact": "one.rig"}})
    # 81 vertices and 128 triangles in two variants, the influences, and the default material.
    shared = 2 * (81 * 48 + 128 * 12) + 81 * 32 + 256
    assert world.budget.gpu_bytes == 2 * shared + 11 * 112 + 262_144


def test_each_morphing_instance_has_vertices_of_its_own(folder):
    one, three = (World(folder, models={"a": {"artifact": "crate.rig", "grid": {"rows": n}}}).budget for n in (1, 3))
    assert three.gpu_bytes - one.gpu_bytes == 2 * (112 + 24 * 48)
    assert one.palette_buffer_bytes == 0


def test_models_that_fit_alone_can_break_the_gpu_budget(folder):
    for name, side in (("large", 2048), ("medium", 1536)):
        image, gltf = io.BytesIO(), rigs.crate()
        Image.new("L", (side, side)).save(image, "PNG")
        gltf.json["materials"][0]["emissiveTexture"] = {"index": gltf.texture(image.getvalue())}
        (folder / f"{name}.rig").write_bytes(compiled(gltf).artifact)
    world = World(folder, models={"a": {"artifact": "medium.rig"}, "b": {"artifact": "limb.rig"}})
    finding = refused(world.add_model, "c", "large.rig")
    assert finding.code == "GPU_BUDGET"
    assert "are large.rig with 21.3" in finding.message
    assert finding.message.index("medium.rig with 12.0") < finding.message.index("limb.rig")


def test_a_vast_grid_is_counted_and_never_built(folder):
    grid = {"columns": 65_536, "rows": 65_536}
    finding = refused(World, folder, models={"a": {"artifact": "limb.rig", "grid": grid}})
    assert f"needs {2 * 65_536**2:,} palette matrices" in finding.message


def test_instances_are_limited_even_where_the_budgets_hold(folder):
    models = {"a": {"artifact": "crate.rig", "grid": {"columns": 257, "rows": 256}}}
    assert refused(World, folder, profile="wide", models=models).code == "RESOURCE_LIMIT"
