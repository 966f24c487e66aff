"""Finding an artifact's file and its external images."""

import shutil

import pytest

from rigc import ArtifactError, read_artifact
from support import golden


@pytest.fixture
def output(tmp_path):
    """A folder with props/crate.rig, and its image under images/."""
    (tmp_path / "props").mkdir()
    shutil.copy(golden.artifact_path("external_images"), tmp_path / "props" / "crate.rig")
    shutil.copytree(golden.FOLDER / "artifacts" / "images", tmp_path / "images")
    return tmp_path


def image_of(artifact):
    return artifact.model.surfaces.images[0].data


def test_images_are_found_in_a_folder_above(output):
    external, embedded = read_artifact(output / "props" / "crate.rig"), read_artifact(golden.artifact_path("rigid"))
    assert (external.external_images, embedded.external_images) == (True, False)
    assert image_of(external) == image_of(embedded)
    assert external.content_id == embedded.content_id


def test_bytes_alone_leave_images_without_data(output):
    data = (output / "props" / "crate.rig").read_bytes()
    assert image_of(read_artifact(data)) is None
    assert image_of(read_artifact(data, images=output / "images")).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[::-1]),
    ],
    ids=["missing", "cut", "changed"],
)
def test_a_missing_or_damaged_image_is_refused_by_name(output, damage):
    images = list((output / "images").iterdir())
    for image in images:
        damage(image)
    with pytest.raises(ArtifactError, match="|".join(image.stem for image in images)):
        read_artifact(output / "props" / "crate.rig")


@pytest.mark.parametrize("name", ["absent.rig", "props"])
def test_a_path_that_is_no_file_is_an_artifact_error(output, name):
    with pytest.raises(ArtifactError, match=f"ARTIFACT_UNREADABLE.*{name}"):
        read_artifact(output / name)
