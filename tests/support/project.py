"""A working folder in which tests run the commands, in this process."""

import json
from pathlib import Path

from click.testing import CliRunner

from rigc.cli import cli
from rigc.formats.findings import error, warning
from rigc.formats.results import AssetResult, Report
from rigc.jobs.workers.pool import WorkerPool
from rigc.schemas import check_document

from . import rigs
from .compiling import compiled

# Each is markup, a formula or a command to some reader of a report.
AWKWARD_NAMES = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror="document.title=1">',
    "=1+1",
    "[bold]x[/bold] [a](b) *c* _d_ `e` | f",
    "::error::x",
    "a\n::error::b\r\nc",
    "\x1b[31mred\x1b]0;title\x07\x9b2J",
    "##[error]x ##vso[task.complete]",
    "]]>&amp; %0A \x00\x7f\uffff\u202e 騎士🦊",
]
LIMB_TRIANGLES = 128  # rigs.limb(): 8 bands of 8 quads.
LIMB_VERTICES = 81


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        """`content` is text, bytes or a Gltf."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return path
        return content.save(path)

    def artifact(self, name, gltf, **options):
        return self.write(name, compiled(gltf, **options).artifact)

    def configure(self, text=""):
        self.write("rigc.toml", f'sources = "models"\noutput = "out"\n{text}')

    def build(self, models, *flags, status=0):
        for name, gltf in models.items():
            self.write(f"models/{name}", gltf)
        return self.run("compile", "models", "-o", "out", *flags, status=status)

    def run(self, *arguments, status=0, env=None):
        """A `status` of None allows both a pass and a failure."""
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, env=env)
        assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
        return result

    def json(self, command, *arguments, status=0):
        """The command's JSON, which has passed its schema."""
        document = json.loads(self.run(command, *arguments, "--format", "json", status=status).stdout)
        check_document(document, {"inspect": "census", "diff": "diff"}.get(command, "report"), command)
        return document

    def snapshot(self):
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in self.folder.rglob("*")}


def workspace(tmp_path, monkeypatch):
    """For `pytest.fixture`. Tasks run in this process, since starting a worker costs more than most tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(WorkerPool, "start", lambda pool, tasks: None)
    monkeypatch.setattr(WorkerPool, "run", lambda pool, function, tasks: enumerate(map(function, tasks)))
    for name in ("NO_COLOR", "FORCE_COLOR", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    return Workspace(Path(tmp_path))


def graded(document, severity="error"):
    """The (file, code) of a JSON report's findings of one severity; the file is None for the run as a whole."""
    found = {(None, f["code"]) for f in document["findings"] if f["severity"] == severity}
    for asset in document["assets"]:
        file = asset["source"] or asset["artifact"]
        found |= {(file, f["code"]) for f in asset["findings"] if f["severity"] == severity}
    return found


def awkward_model(name):
    """Every name that a report shows is `name`."""
    gltf = rigs.limb(3, textured=True, rings=2, sides=3)
    for kind in ("animations", "materials", "images", "meshes"):
        gltf.json[kind][0]["name"] = name
    gltf.json["nodes"][0]["name"] = gltf.json["nodes"][1]["name"] = name
    return gltf


def awkward_report(name):
    findings = (error("NO_FILES_FOUND", f"/{name}", name, name, name=name), warning("OUTPUT_STALE", "", name, name))
    return Report("validate", (AssetResult(name, None, "failed", findings, path=name),), findings)


def assert_plain(text):
    """Nothing in it acts on a terminal, or on a CI runner that reads the log."""
    assert all(line.isprintable() for line in text.replace("\uffff", "").split("\n"))
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert "##[" not in text
    assert "##vso[" not in text
