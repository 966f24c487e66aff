from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from rigc.cli import cli
from rigc.formats.reader import read_artifact
from rigc.formats.writer import write_artifact
from rigc.verifier.selftest_panel import panel_artifact
from support import golden
from support.compiling import compiled
from support.drawing import changed_pixels, shared_renderer
from support.humanoids import Human
from support.levels import ball, prop


@pytest.fixture
def render(tmp_path, monkeypatch):
    """Runs the command on the selftest's panel, or on the given artifact, and returns the result."""
    renderer = shared_renderer()
    monkeypatch.setattr("rigc.verifier.renderer.Renderer", lambda **options: nullcontext(renderer))
    monkeypatch.chdir(tmp_path)

    def run(arguments, artifact=None):
        (tmp_path / "model.rig").write_bytes(artifact or panel_artifact(reflected=False))
        return CliRunner().invoke(cli, ["render", "model.rig", "--size", "48x32", *arguments.split()])

    return run


def picture(render, arguments, artifact=None):
    result = render(f"-o still.png {arguments}", artifact)
    assert (result.exit_code, result.stderr) == (0, "")
    return np.asarray(Image.open("still.png"))


def test_a_still_shows_the_chosen_clip_and_time(render):
    rest, early = picture(render, ""), picture(render, "--clip slide --time 0.5")
    assert rest.shape == (32, 48, 3)
    assert changed_pixels(rest, early, 10) > 30
    for same in ("--clip 0 --time 0.5", "--time 0.5", "--clip slide --time 3.5 --loop", "--time 0.5 --cpu-skinning"):
        assert changed_pixels(picture(render, same), early, 1) == 0


@pytest.mark.parametrize(
    "option", ["--bones", "--bounds", "--weights upper", "--weights 1", "--noise", "--no-ground", "--elevation -90"]
)
def test_an_option_changes_the_picture(render, option):
    assert changed_pixels(picture(render, ""), picture(render, option), 5) > 10


def test_the_clips_of_another_file_play(render):
    body, own = compiled(Human(clip=None).gltf()).artifact, compiled(Human().gltf()).artifact
    library = Human(mesh=False, skin=False).gltf()
    Path("moves.rig").write_bytes(compiled(library).artifact)
    for file in ("moves.rig", library.save("moves.glb")):
        borrowed = picture(render, f"--clips {file} --clip Dance --time 0.3", body)
        assert changed_pixels(borrowed, picture(render, "--time 0.3", own), 1) == 0
    assert changed_pixels(borrowed, picture(render, "", body), 10) > 10
    Human(axes="world").gltf().save("other.glb")
    assert "--add-clips" in render("-o still.png --clips other.glb", body).stderr
    refused = render("-o still.png --clips moves.rig")
    assert (refused.exit_code, "no single partner" in refused.stderr) == (1, True)


def test_the_background_is_the_colour_given(render):
    assert picture(render, "--background #102030")[0, 0].tolist() == [16, 32, 48]


def test_a_contact_sheet(render):
    assert picture(render, "--sheet --clip bend --frames 6").shape == (2 * 32, 3 * 48, 3)


@pytest.mark.parametrize(
    ("arguments", "kind", "frames"),
    [("a.webp --frames 4", "WEBP", 4), ("new/a.GIF --frames 3 --spin", "GIF", 3), ("a.webp --time 0", "WEBP", 1)],
)
def test_animations(render, arguments, kind, frames):
    assert render(f"-o {arguments}").exit_code == 0
    image = Image.open(arguments.split()[0])
    assert (image.format, image.size, image.n_frames) == (kind, (48, 32), frames)


def test_a_model_without_a_mesh_is_shown_by_its_bones(render):
    frame = picture(render, "--no-ground --background black", compiled(golden.skeleton()).artifact)
    assert frame.any(axis=2).sum() > 10


def test_a_texture_that_cannot_be_drawn_is_a_warning(render):
    model = read_artifact(panel_artifact(reflected=False)).model
    first, second = model.surfaces.images
    data = first.data[:45] + bytes(len(first.data) - 45)
    damaged = replace(first, data=data, info=msgspec.structs.replace(first.info, sha256=sha256(data).hexdigest()))
    result = render(
        "-o a.png", write_artifact(replace(model, surfaces=replace(model.surfaces, images=[damaged, second])))
    )
    assert result.exit_code == 0
    assert "warning IMAGE_NOT_DRAWN: image 0 is not drawn because it is damaged" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.bmp", "must end in .png, .webp or .gif"),
        ("-o a.png --clip slid", "'slide'"),
        ("-o a.png --clip 2", "the indices are 0 to 1"),
        ("-o a.png --weights uper", "'upper'"),
        ("-o a.png --time nan", "not a finite number"),
        ("-o a.png --elevation nan", "nan"),
        ("-o a.png --size 9000", "16 to 8192"),
        ("-o a.png --background nocolour", "not a colour"),
        ("-o a.png --background rgb(999,0,0)", "out of range"),
        ("-o a.png --background hsl(10,500%,500%)", "out of range"),
        ("-o a.png --background #00000000", "pictures are opaque"),
        ("-o a.webp --sheet --frames 2 --size 8192x16", "16,384 pixels and a .webp holds 16,383"),
        ("-o a.gif --sheet --frames 100 --size 8192x16", "a .gif holds 65,535"),
        ("-o new/a.png --clip slid", "'slide'"),
        ("-o a.png --sheet --time 1", "only one"),
        ("-o a.png --frames 3", "need several frames"),
        ("-o a.gif --size 8192 --frames 100", "too many to hold"),
    ],
)
def test_wrong_usage_is_explained_and_writes_nothing(render, tmp_path, arguments, message):
    result = render(arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model.rig"]


def test_a_damaged_artifact_gives_exit_status_one(render):
    result = render("-o a.png", panel_artifact(reflected=False)[:-9])
    assert (result.exit_code, result.stderr.startswith("rigc: ARTIFACT_")) == (1, True)


def test_an_output_that_cannot_be_written_is_refused_before_anything_is_drawn(render, monkeypatch):
    monkeypatch.delattr("rigc.verifier.studio.Studio.frames")
    result = render("-o model.rig/new/a.webp")
    assert (result.exit_code, "a.webp" in result.stderr) == (2, True)


def test_a_level_of_detail_is_drawn_and_one_that_is_not_there_is_refused(render):
    artifact = compiled(prop(ball()), lods=("50cm",)).artifact
    for level in (0, 1):
        assert render(f"-o {level}.png --size 48 --no-ground --lod {level}", artifact).exit_code == 0
    whole, coarse = (np.asarray(Image.open(f"{level}.png").convert("RGB")) for level in (0, 1))
    assert ((coarse != coarse[0, 0]).any(axis=2)).sum() < 0.9 * ((whole != whole[0, 0]).any(axis=2)).sum()
    assert "its levels are 0 to 1" in render("-o x.png --lod 2", artifact).output
    assert "compile it with --lods" in render("-o x.png --lod 1").output
