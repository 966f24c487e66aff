import shutil

from rigc.jobs.builds.stale import Freshness
from support.builds import model, png, textured


def test_each_change_is_named(builds, tmp_path):
    source, image = builds.write("a.glb", textured("skin.png")), builds.write("skin.png", png())
    clips = builds.write("../walk.glb")
    builds.build(clips=[clips])
    entry = builds.entries()["a.glb"]
    copy = shutil.copytree(builds.source, tmp_path / "copy")

    def change(root=None):
        return Freshness(builds.output).source_change(entry, root)

    assert change() is None
    image.write_bytes(png(2))
    assert (change(), change(copy)) == ("skin.png has changed", None)
    source.unlink()
    assert change() == "the source is missing"
    clips.write_bytes(model("two"))
    assert change(copy) == "the clips file walk.glb has changed"
    assert Freshness(builds.output).artifact_change(entry) is None
    (builds.output / "a.rig").unlink()
    assert Freshness(builds.output).artifact_change(entry) == "the artifact is missing"


def test_an_external_file_that_becomes_a_link_out_of_the_folder_is_a_change(builds, tmp_path):
    builds.write("a.glb", textured("skin.png"))
    image = builds.write("skin.png", png())
    builds.build()
    image.unlink()
    image.symlink_to(builds.write("../outside.png", png()))
    assert Freshness(builds.output).source_change(builds.entries()["a.glb"]) == "skin.png has changed"
