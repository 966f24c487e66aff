import json
import shutil

import pytest

from rigc.formats.manifest import Outcome
from rigc.jobs.builds import cache as cache_module
from rigc.jobs.builds.cache import Cache
from rigc.jobs.single.job import Product
from support.builds import Project, bad_weights, codes, png, sha256, statuses, textured

OPTIONS = {"external_images": True}


def cache_files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_another_checkout_gets_the_same_bytes_and_findings_from_the_cache(builds, tmp_path):
    cache = tmp_path / "cache"
    builds.write("a.glb", textured("skin.png"))
    builds.write("skin.png", png())
    builds.write("bad.glb", bad_weights())
    builds.build(cache=cache, options=OPTIONS)
    other = Project(tmp_path / "other", builds.pool)
    shutil.copytree(builds.source, other.source, dirs_exist_ok=True)
    assert statuses(other.build(cache=cache, options=OPTIONS)) == {"a.glb": "cached", "bad.glb": "refused"}
    assert other.files() == builds.files()
    (other.source / "a.glb").rename(other.source / "renamed.glb")
    assert statuses(other.build(cache=cache, options=OPTIONS))["renamed.glb"] == "cached"
    assert statuses(other.build(cache=cache, options=OPTIONS, force=True))["renamed.glb"] == "compiled"
    other.write("skin.png", png(2))
    assert statuses(other.build(cache=cache, options=OPTIONS))["renamed.glb"] == "compiled"


def test_damage_to_any_cache_file_is_a_miss_and_is_mended(builds, tmp_path):
    cache = tmp_path / "cache"
    builds.write("a.glb", textured("skin.png"))
    builds.write("skin.png", png())
    builds.build(cache=cache, options=OPTIONS)
    good = builds.files()
    assert len(cache_files(cache)) == 3
    for path in cache_files(cache):
        data = path.read_bytes()
        for damaged in (b"", data[:-3] + bytes([data[-3] ^ 1]) + data[-2:]):
            path.write_bytes(damaged)
            shutil.rmtree(builds.output)
            assert statuses(builds.build(cache=cache, options=OPTIONS)) == {"a.glb": "compiled"}
            assert (builds.files(), path.read_bytes()) == (good, data)


def test_a_well_sealed_result_cannot_name_a_path(builds, tmp_path):
    builds.write("a.glb")
    builds.build(cache=tmp_path / "cache")
    _, result = cache_files(tmp_path / "cache")
    outcome = json.loads(result.read_bytes().partition(b"\n")[2])

    def get_with(**fields):
        text = json.dumps(outcome | fields).encode()
        result.write_bytes(cache_module._seal(result.name, text) + b"\n" + text)
        return Cache(str(tmp_path / "cache")).get(result.name)

    assert get_with()
    assert get_with(images=[f"{outcome['sha256']}./../../x"]) is None
    assert get_with(sha256="../../../out/a.rig") is None


def test_a_cache_that_cannot_be_written_is_a_warning(builds, tmp_path):
    builds.write("a.glb")
    (tmp_path / "cache").mkdir()
    (tmp_path / "outside").mkdir()
    (tmp_path / "cache/rigc-cache.1").symlink_to(tmp_path / "outside")
    report = builds.build(cache=tmp_path / "cache")
    assert (codes(report), statuses(report)) == (["CACHE_NOT_WRITTEN"], {"a.glb": "compiled"})
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("data", [b"", b"no artifact"])
def test_a_well_sealed_result_that_names_no_artifact_is_a_miss(tmp_path, data):
    cache, key = Cache(str(tmp_path)), "0" * 64
    cache.put(key, Product(Outcome(findings=(), sha256=sha256(data)), data, {}))
    assert cache.get(key) is None
