import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import rigc
from rigc.verifier.look import Look
from rigc.verifier.world_studio import WorldStudio, admit_artifacts
from support.drawing import changed_pixels, pixel, shared_renderer
from support.outside import ROOT
from support.worlds import FRONT, stocked_folder

folder = pytest.fixture(stocked_folder)

RED, GREEN, BLACK = [1, 0, 0], [0, 1, 0], [0, 0, 0]  # Which channels are bright.
MESH_CODE = ("formats.model", "formats.reader", "runtime.player", "runtime.pose", "scene.assets", "renderer.meshes")


def frames(world, *times, size=256, **look):
    studio = WorldStudio(shared_renderer(), world)
    return [np.asarray(frame) for frame in studio.frames(Look((size, size), samples=1, **look), times or [0])]


def unlit_world(folder):
    return rigc.World(folder, camera=FRONT, lights={}, sky=[0, 0, 0], bounce=[0, 0, 0], background=[0, 0, 0])


@pytest.mark.parametrize("cpu_skinning", [False, True])
@pytest.mark.parametrize("side", [1, -1], ids=["plain", "mirrored"])
def test_a_skinned_limb_passes_through_a_sphere(folder, side, cpu_skinning):
    """Bent, the forearm lies along X with its front at z = 0.25, where a sphere of 0.3 is 0.166 wide each way."""
    world = unlit_world(folder)
    arm = {"position": (0, -1, 0), "scale": (-side, 1, 1), "emission": (1, 0, 0)}
    world.add_model("arm", "limb.rig", clip="bend", loop=False, **arm)
    world.add_shape("ball", "sphere", center=(0.65 * side, 0, 0), radius=0.3, emission=(0, 1, 0))
    straight, bent = frames(world, 0, 1, cpu_skinning=cpu_skinning)
    places = [(side * (0.65 + along), 0) for along in (0, 0.14, 0.19, 0.33)]
    assert [pixel(straight // 128, *place) for place in places] == [GREEN, GREEN, GREEN, BLACK]
    assert [pixel(bent // 128, *place) for place in places] == [GREEN, GREEN, RED, RED]


def test_meshes_and_shapes_shadow_each_other(folder):
    """The light travels along -X and -Z alike, so a caster 1 m before a wall darkens it 1 m to the left."""
    world = unlit_world(folder)
    world.add_light("sun", "directional", direction=(-1, 0, -1))
    world.add_shape("wall", "box", center=(0, 1, -0.5), size=(4, 2, 1))
    world.add_model("board", "crate.rig", position=(0, -2, -0.5), scale=(4, 2, 1), tint=(9, 9, 9))
    world.add_model("arm", "limb.rig", position=(1, 0.5, 1), scale=(1, 0.5, 1))
    world.add_shape("ball", "sphere", center=(1, -1, 1), radius=0.25)
    (shaded,) = frames(world)
    world.update("arm", casts_shadow=False)
    world.update("ball", casts_shadow=False)
    (clear,) = frames(world)
    for y in (1, -1):
        assert max(pixel(shaded, 0, y)) == 0
        assert max(pixel(clear, 0, y)) > 100
        assert pixel(shaded, -1, y) == pixel(clear, -1, y)


def test_a_hundred_instances_upload_their_geometry_once(folder, monkeypatch):
    renderer, made = shared_renderer(), []
    create = renderer.device.create_buffer

    def spy(**fields):
        made.append(fields["size"])
        return create(**fields)

    def allocated(side):
        world = unlit_world(folder)
        world.add_model("crowd", "limb.rig", scale=0.1, grid={"columns": side, "rows": side, "spacing": (0.3, 0.3)})
        made.clear()
        admit_artifacts(renderer, world.artifacts.values())
        catalog = list(made)
        renderer.render(world.present(), (64, 64))
        assert renderer.stats.drawn == side * side
        return catalog, sum(made) - sum(catalog)

    allocated(1)
    monkeypatch.setattr(renderer.device, "create_buffer", spy)
    (for_one, _), (for_hundred, in_frame) = allocated(1), allocated(10)
    assert for_hundred == for_one != []
    assert in_frame == 100 * 112


def test_the_count_is_the_renderers(folder):
    models = {name: {"artifact": f"{name}.rig"} for name in ("limb", "crate", "chain65", "one")}
    world = rigc.World(folder, profile="wide", models=models)
    admit_artifacts(shared_renderer(), world.artifacts.values())
    assert world.budget.gpu_bytes == shared_renderer().catalog_bytes


def test_a_received_scene_draws_the_same_frame(folder):
    world = rigc.World.load(ROOT / "golden" / "scenes" / "yard.world.toml")
    renderer, sender = shared_renderer(), rigc.SceneSender()
    receiver = rigc.SceneReceiver(world.artifacts.values())
    admit_artifacts(renderer, receiver.artifacts.values())
    first, second = (renderer.render(receiver.receive(sender.send(world.present(t))), (96, 96)) for t in (0, 0.5))
    assert changed_pixels(second, renderer.render(world.present(0.5), (96, 96))) == 0
    assert changed_pixels(first, second) > 50


@pytest.mark.parametrize("spin", [False, True])
def test_a_world_without_a_camera_is_framed_whole(folder, spin):
    world = unlit_world(folder)
    world.set(camera=None)
    world.add_model("far", "limb.rig", position=(100, 0, 0), emission=(1, 0, 0))
    world.add_shape("ball", "sphere", center=(104, 0, 3), radius=1, emission=(0, 1, 0))
    shown = frames(world, 0, 0, 0, size=64, spin=spin)
    for frame in shown:
        assert (frame // 128).max(axis=(0, 1)).tolist() == [1, 1, 0]
        assert not frame[[0, -1]].any()
        assert not frame[:, [0, -1]].any()
    assert (changed_pixels(shown[0], shown[1]) > 0) == spin


def test_overlays_follow_the_placement(folder):
    world = unlit_world(folder)
    world.add_model("arm", "limb.rig", position=(1, -1, 0), visible=False)
    (bones,), (bounds,) = frames(world, bones=True), frames(world, bounds=True)
    for frame, box in ((bones, [1, 1, -1, 0]), (bounds, [0.75, 1.25, -1, 1])):
        rows, columns = np.nonzero(frame.any(axis=2))
        drawn = [columns.min() / 64 - 2, columns.max() / 64 - 2, 2 - rows.max() / 64, 2 - rows.min() / 64]
        assert drawn == pytest.approx(box, abs=0.05)


def test_a_checkpoint_gives_the_same_frame_in_a_new_process(folder):
    world = rigc.World.load(ROOT / "golden" / "scenes" / "yard.world.toml")
    world.set(time=2 / 3)
    world.add_model("resting", folder / "small.rig", position=(-2, 0, 1), scale=100)
    rigc.save_checkpoint(world, folder / "saved.json")
    shared_renderer()  # Skips without an adapter.
    command = [sys.executable, "-m", "rigc", "render", "saved.json", "-o", "restored.png", "--size", "96x64"]
    subprocess.run(command, cwd=folder, check=True)
    restored = np.asarray(Image.open(folder / "restored.png"))
    assert np.array_equal(restored, rigc.render_world(world, size=(96, 64)))
    assert len(np.unique(restored)) > 100


def test_a_world_without_meshes_imports_no_mesh_or_artifact_code(tmp_path):
    shared_renderer()
    (tmp_path / "w.toml").write_text('format = "rigc-world.1"\n[shapes.ball]\ntype = "sphere"\nradius = 1')
    script = """
import sys, rigc, rigc.cli
for line in ("validate w.toml", "checkpoint save w.toml -o c.json", "render c.json -o w.png --size 32 --bones"):
    assert not rigc.cli.cli(line.split(), standalone_mode=False)
assert rigc.SceneReceiver().receive(rigc.SceneSender().send(rigc.World.load("w.toml").present())).format == 3
print(*sys.modules)
"""
    output = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True)
    loaded = output.stdout.split()
    assert "rigc.verifier.renderer.shapes" in loaded
    assert [name for name in loaded if name.endswith(MESH_CODE) or name == "zstandard"] == []


def test_one_stray_pose_among_many_is_in_view(folder):
    world = rigc.World(folder, lights={}, background=[0, 0, 0])
    world.add_model("arm", "limb.rig", clip="bend", loop=False)
    among_many, among_two = frames(world, 0, 1, *[0] * 40, size=32)[1], frames(world, 0, 1, size=32)[1]
    assert among_two.any()
    assert changed_pixels(among_many, among_two) == 0
