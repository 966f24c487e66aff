import tomllib

import msgspec
import pytest

from rigc.compiler.option_table import OPTIONS
from rigc.compiler.options import CompileOptions
from rigc.formats.manifest import Input, Unreadable
from rigc.jobs.single.job import Job
from rigc.jobs.single.job_file import read_job
from rigc.schemas import load_schema
from support import golden

SOURCE = Input("a.glb", sha256="a" * 64, size=1, files={"x.bin": "b" * 64, "y.png": "c" * 64})
EXAMPLES = tomllib.loads("\n".join(f"{option.name} = {option.example}" for option in OPTIONS))


def key(source=SOURCE, build="build", **fields):
    return Job(source=source, **fields).key(build)


def test_the_schema_has_every_option():
    assert set(load_schema("job")["properties"]["options"]["properties"]) == set(CompileOptions.__struct_fields__)


def test_everything_that_shapes_an_artifact_is_in_the_key():
    changes = [
        {"sha256": "d" * 64},
        {"files": SOURCE.files | {"x.bin": "d" * 64}},
        {"unreadable": {"z.png": Unreadable("IO_ERROR", "missing")}},
    ]
    keys = [key(), key(build="other"), key(clips=(SOURCE,))]
    keys += [key(msgspec.structs.replace(SOURCE, **change)) for change in changes]
    keys += [key(options=CompileOptions(**{name: value})) for name, value in EXAMPLES.items()]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("change", [{"path": "elsewhere/b.glb"}, {"files": dict(reversed(SOURCE.files.items()))}])
def test_paths_and_order_are_not(change):
    assert key(msgspec.structs.replace(SOURCE, **change)) == key()


@pytest.mark.parametrize("name", ["lost", "mended", "sign"])
def test_a_job_is_written_as_the_first_release_wrote_it(name):
    path = golden.FOLDER / "builds" / f"{name}.job"
    assert read_job(str(path)).text() == path.read_bytes()
