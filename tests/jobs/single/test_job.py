import msgspec
import pytest

from rigc.compiler.options import CompileOptions
from rigc.formats.manifest import Input, Unreadable
from rigc.jobs.single.job import Job
from rigc.schemas import load_schema

SOURCE = Input("a.glb", sha256="a" * 64, size=1, files={"x.bin": "b" * 64, "y.png": "c" * 64})
OPTIONS = {
    "fit": True,
    "profile": "wide",
    "tolerance": "1mm",
    "unit_scale": 0.01,
    "collision": True,
    "scene": 1,
    "max_repair_error": "1mm",
    "max_texture": 64,
    "external_images": True,
}


def key(source=SOURCE, build="build", **fields):
    return Job(source=source, **fields).key(build)


def test_the_schema_has_every_option():
    assert set(load_schema("job")["properties"]["options"]["properties"]) == set(CompileOptions.__struct_fields__)
    assert set(OPTIONS) == set(CompileOptions.__struct_fields__)


def test_everything_that_shapes_an_artifact_is_in_the_key():
    changes = [
        {"sha256": "d" * 64},
        {"files": SOURCE.files | {"x.bin": "d" * 64}},
        {"unreadable": {"z.png": Unreadable("IO_ERROR", "missing")}},
    ]
    keys = [key(), key(build="other"), key(clips=(SOURCE,))]
    keys += [key(msgspec.structs.replace(SOURCE, **change)) for change in changes]
    keys += [key(options=CompileOptions(**{name: value})) for name, value in OPTIONS.items()]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("change", [{"path": "elsewhere/b.glb"}, {"files": dict(reversed(SOURCE.files.items()))}])
def test_paths_and_order_are_not(change):
    assert key(msgspec.structs.replace(SOURCE, **change)) == key()
