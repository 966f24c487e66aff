"""A preset is only a named set of options, and a build ends with what was gained."""

import json
import re

import pytest

import rigc
from rigc.compiler.options import CompileOptions
from rigc.formats.units import format_distance
from rigc.jobs.project.config import load_config
from rigc.reports.output.sizes import format_size
from support import builds, golden, rigs
from support.project import graded, workspace

here = pytest.fixture(workspace)

ENGINE = {"fit": True, "profile": "wide", "tolerance": "0.05%", "glb": "plain"}
WEB = ENGINE | {"textures": "webp", "max_texture": 2048, "prune": True, "glb": "meshopt"}
MOBILE = WEB | {"textures": "ktx2", "max_texture": 1024, "lods": ("0.2%", "0.5%", "2%")}


@pytest.mark.parametrize(("name", "options"), [("web", WEB), ("mobile", MOBILE), ("engine", ENGINE)])
def test_a_released_preset_keeps_its_meaning(name, options):
    assert CompileOptions.from_preset(name) == CompileOptions(**options)


def test_python_takes_a_preset_and_other_options_win():
    assert CompileOptions.from_preset("web", prune=False) == CompileOptions(**WEB | {"prune": False})
    result = rigc.compile_model(rigs.limb().glb(), {"preset": "engine", "tolerance": None})
    assert (result.glb[:4], result.accuracy) == (b"glTF", None)
    for name in ("webb", ["web"]):
        with pytest.raises(rigc.OptionError, match="one of web, mobile, engine"):
            rigc.compile_model(b"", {"preset": name})


@pytest.mark.parametrize(
    ("keys", "flags", "expected"),
    [
        ('preset = "web"', {}, WEB),
        ('preset = "web"\nprune = false\nglb = "none"', {}, WEB | {"prune": False, "glb": None}),
        ('preset = "web"\ntolerance = "1mm"', {"tolerance": "2mm"}, WEB | {"tolerance": "2mm"}),
        ('tolerance = "none"', {"preset": "web"}, WEB | {"tolerance": None}),
        ('preset = "web"', {"preset": "engine"}, ENGINE),
        ('preset = "web"\nfit = true', {"preset": None}, {"fit": True}),
        ('preset = "web"\n[[override]]\nmatch = "a.glb"\noptions.preset = "engine"', {}, ENGINE),
        ('preset = "web"\n[[override]]\nmatch = "a.glb"\noptions.preset = "none"', {}, {}),
        ('fit = false\n[[override]]\nmatch = "a.glb"\noptions.preset = "engine"', {}, ENGINE | {"fit": False}),
    ],
)
def test_flags_win_over_keys_and_both_over_a_preset(here, keys, flags, expected):
    here.configure(f"[options]\n{keys}")
    assert load_config().options_for("a.glb", flags).options == CompileOptions(**expected)


def test_manifests_and_jobs_have_the_options_themselves(here):
    here.build({"a.glb": rigs.limb()}, "--preset", "engine")
    assert rigc.read_manifest("out").assets[0].options == ENGINE
    spelled = ["--fit", "--profile", "wide", "--tolerance", "0.05%"]
    assert "1 cached" in here.build({}, *spelled, "--glb", "plain").stdout
    here.run("job", "write", "models/a.glb", "-o", "named.job", "--preset", "engine", "--glb", "none")
    here.run("job", "write", "models/a.glb", "-o", "spelled.job", *spelled)
    assert (here.folder / "named.job").read_bytes() == (here.folder / "spelled.job").read_bytes()


def test_validate_holds_a_build_to_the_preset(here):
    here.write("models/a.glb", rigs.limb())
    assert "engine" in here.run("init").stdout
    here.run("init", "--force", "--preset", "engine")
    here.run("compile")
    here.run("validate")
    stale = {("a.glb", "OUTPUT_STALE")}
    assert graded(here.json("validate", "--preset", "web", status=1)) == stale
    here.configure()
    assert graded(here.json("validate", status=1)) == stale
    here.run("compile", "--preset", "engine")
    here.run("validate")


def test_the_last_line_has_the_bytes_of_all_files_and_the_worst_error(here):
    here.write("models/refused.glb", builds.bad_weights())
    sources = [here.write("models/a.glb", rigs.limb())]
    for path in (golden.FOLDER / "builds/models/props").iterdir():  # A .gltf with external files.
        sources.append(here.write(f"models/{path.name}", path.read_bytes()))
    flags = ["--tolerance", "1mm", "--glb", "plain", "--external-images"]
    line = here.build({}, *flags, status=1).stdout.splitlines()[-1]
    groups = [sources, *(here.folder.glob(f"out/{files}") for files in ("*.rig", "*.glb", "images/*"))]
    sizes = [format_size(sum(path.stat().st_size for path in group)) for group in groups]
    assert re.findall(r"([\d.]+ \w*B) of (\S+)", line) == [
        *zip(sizes, ["sources", ".rig", ".glb", "images"], strict=True)
    ]
    built = [
        each for each in json.loads((here.folder / "out/manifest.json").read_bytes())["assets"] if each["artifact"]
    ]
    worst, source = max((record["measured_error"], each["source"]) for each in built for record in (each, each["glb"]))
    assert line.endswith(f"worst error {format_distance(worst)} by rounding in {source}")
    assert here.build({}, *flags, status=1).stdout.endswith(line[line.index(sizes[0]) :] + "\n")


def test_the_last_line_tells_the_causes_of_error_apart(here):
    line = here.build({"a.glb": golden.needy_limb()}, "--fit", "--simplify", "2%").stdout.splitlines()[-1]
    moves = {finding.code: finding.distance for finding in rigc.read_manifest("out").assets[0].findings}
    simplified = rigc.read_artifact("out/a.rig").model.provenance.simplified.error
    assert f"{format_distance(simplified)} by simplifying in a.glb" in line
    assert moves.pop("MESH_SIMPLIFIED") == simplified
    assert f"{format_distance(max(filter(None, moves.values())))} by repairs in a.glb" in line
