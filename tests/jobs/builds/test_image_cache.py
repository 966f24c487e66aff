import json
import pickle
import sys

import pytest
from click.testing import CliRunner

from rigc.commands.group import cli
from rigc.compiler.images import webp
from rigc.compiler.images.store import RecentImages
from rigc.jobs.builds import cluster, image_cache
from rigc.jobs.builds.image_cache import ImageCache
from rigc.jobs.builds.task import build_source, prepare
from support.builds import Project, codes, statuses
from support.texturing import CORNERS, painting, square

WEBP = {"textures": "webp"}


class OwnProcess:
    """A pool that works here, where the encoder can be watched."""

    forks = False

    def start(self, count):
        pass

    def run(self, function, tasks):
        yield from enumerate(map(build_source, tasks))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, OwnProcess())


@pytest.fixture
def searches(monkeypatch):
    calls, search = [], webp.fewest_bytes
    monkeypatch.setattr(webp, "fewest_bytes", lambda *arguments: calls.append(1) or search(*arguments))
    return calls


def model(name, side=64, **fields):
    gltf = square(painting(side), **fields)
    gltf.json["nodes"][0]["name"] = name
    return gltf.glb()


@pytest.mark.parametrize("cached", [False, True])
def test_an_image_is_encoded_once_for_all_models_and_changes(project, searches, tmp_path, cached):
    settings = {"cache": tmp_path / "cache"} if cached else {}
    project.write("a.glb", model("a"))
    project.write("b.glb", model("b"))
    project.build(options=WEBP, **settings)
    project.write("a.glb", model("changed"))
    assert (statuses(project.build(options=WEBP, **settings))["a.glb"], len(searches)) == ("compiled", 1)
    project.build(options=WEBP, force=True, **settings)
    assert len(searches) == 2
    project.build(options=WEBP | {"texture_quality": 60}, **settings)
    assert len(searches) == 3


def test_a_clusters_worker_encodes_an_image_once(project, searches, monkeypatch):
    def remotely(task):
        job, _, blobs, _ = prepare(task)
        cluster._compile_parcel((pickle.dumps((job, blobs)), task.site.build))

    project.write("a.glb", model("a"))
    project.write("b.glb", model("b"))
    tasks, run = [], project.pool.run
    monkeypatch.setattr(project.pool, "run", lambda function, given: tasks.extend(given) or run(function, given))
    project.build(options=WEBP)
    searches.clear()
    for task in tasks:
        remotely(task)
    assert (len(tasks), len(searches)) == (2, 1)


def test_a_worker_forgets_the_image_that_it_used_longest_ago():
    store = RecentImages(2)
    for key in "abac":
        store.result(key, lambda: b"1")
    assert [store.result(key, lambda: b"2") for key in "acb"] == [b"1", b"1", b"2"]


def test_an_external_atlas_stays_one_file_for_models_that_sample_different_parts(project, searches):
    for number, corner in enumerate(CORNERS):
        project.write(f"{number}.glb", model("a", 256, uvs=(CORNERS + corner) / 2))
    report = project.build(options=WEBP | {"external_images": True})
    assert [codes(asset) for asset in report.assets] == [[]] * 4
    assert ([path.suffix for path in (project.output / "images").iterdir()], len(searches)) == ([".webp"], 1)


def test_a_model_that_the_shared_file_would_fail_gets_its_own(project):
    project.write("a.glb", model("a"))
    project.write("b.glb", model("b", uvs=[(x / 16 + 0.01, 0.5) for x in range(16) for _ in range(4)]))
    report = project.build(options=WEBP | {"external_images": True})
    assert [codes(asset) for asset in report.assets] == [[], ["IMAGE_NOT_SHARED"]]


def test_inspect_shows_the_codec_the_score_and_the_bytes(project):
    project.write("a.glb", model("a"))
    project.build(options=WEBP)
    command = ["inspect", str(project.output / "a.rig")]
    (row,) = json.loads(CliRunner().invoke(cli, [*command, "--format", "json"]).stdout)["assets"][0]["details"][
        "textures"
    ]
    assert (row["encoding"]["codec"], row["encoding"]["source_bytes"] > row["file_bytes"]) == ("webp", True)
    assert f"score {row['encoding']['score']:.1f}" in CliRunner().invoke(cli, command).stdout


def cache_in(folder, build="one"):
    return ImageCache("a\x1b.glb", str(folder), str(folder), build, None, force=False)


def test_damage_or_another_encoder_is_a_miss(tmp_path):
    assert cache_in(tmp_path).result("key", lambda: b"first") == b"first"
    assert cache_in(tmp_path).result("key", lambda: b"second") == b"first"
    (path,) = (tmp_path / ".rigc" / image_cache.CACHE_FORMAT).iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert cache_in(tmp_path).result("key", lambda: b"third") == b"third"
    assert cache_in(tmp_path, "two").result("key", lambda: b"fourth") == b"fourth"


def test_an_output_folder_keeps_only_so_much(tmp_path, monkeypatch):
    monkeypatch.setattr(image_cache, "_MOST_BYTES", 300)
    for key in "abcd":
        cache_in(tmp_path).result(key, lambda: bytes(100))
    assert len(list((tmp_path / ".rigc" / image_cache.CACHE_FORMAT).iterdir())) == 2


def test_long_work_is_announced_on_a_terminal_only(tmp_path, capsys, monkeypatch):
    cache_in(tmp_path).announce("Encoding")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    cache_in(tmp_path).announce("Encoding")
    assert capsys.readouterr().err.endswith("a\\x1b.glb: Encoding\n")
