"""A folder of sources with its output folder, for the tests of builds."""

import hashlib
import os
import subprocess
import sys
import time

import psutil

from rigc.compiler.option_table import FurtherFiles
from rigc.compiler.options import CompileOptions
from rigc.formats.manifest import read_manifest
from rigc.jobs.builds.build import BuildRequest, build
from rigc.jobs.builds.plan import Recipe

from . import rigs, shapes
from .gltf_builder import Gltf, encode_image

RIGC = [sys.executable, "-m", "rigc"]


def model(mark="one"):
    """GLB bytes. Marks of one length give files of one size, with different artifacts."""
    gltf = rigs.limb(rings=3, sides=3)
    gltf.json["nodes"][0]["name"] = str(mark)
    return gltf.glb()


def bad_weights():
    """Refused, unless with --fit, which warns."""
    gltf = rigs.limb(rings=3, sides=3)
    gltf.attribute("WEIGHTS_0")[0] *= 0.5
    return gltf.glb()


def textured(uri, mark="one"):
    """GLB bytes of a model whose image is the external file `uri`."""
    gltf = Gltf()
    texture = gltf.add("textures", source=gltf.add("images", uri=uri))
    gltf.node(str(mark), mesh=gltf.mesh(gltf.primitive(**shapes.box(), material=gltf.material(texture=texture))))
    return gltf.glb()


def png(cells=4):
    image = shapes.checker(cells=cells)
    return image if isinstance(image, bytes) else encode_image(image)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return value


def has_ended(process):
    try:
        # The main thread shows as a zombie before the others have gone, and until then the parent sees no end.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def statuses(report):
    return {asset.source: asset.status for asset in report.assets}


def codes(found):
    return [finding.code for finding in found.findings]


class Project:
    def __init__(self, folder, pool=None):
        self.folder, self.pool = folder, pool
        self.source, self.output = folder / "models", folder / "out"
        self.source.mkdir(parents=True, exist_ok=True)

    def write(self, name, data=None):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model() if data is None else data)
        return path

    def build(self, *sources, options=None, clips=(), **settings):
        recipe = Recipe(CompileOptions(**(options or {})), FurtherFiles(tuple(map(str, clips))))
        settings = {name: str(value) if isinstance(value, os.PathLike) else value for name, value in settings.items()}
        sources = [str(path) for path in sources or [self.source]]
        return build(BuildRequest(sources, str(self.output), lambda source: recipe, **settings), self.pool)

    def start(self, *flags, **popen):
        """`rigc compile` as a process of its own."""
        command = [*RIGC, "compile", self.source, "-o", self.output, "--no-config", *map(str, flags)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, **(streams | popen))

    def entries(self):
        return {entry.source: entry for entry in read_manifest(self.output).assets}

    def files(self):
        """The published files' bytes, by name."""
        paths = {path.relative_to(self.output).as_posix(): path for path in self.output.rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in sorted(paths.items()) if not name.startswith(".rigc/")}

    def artifacts(self):
        return sorted(path.relative_to(self.output).as_posix() for path in self.output.rglob("*.rig"))

    def assert_manifest_is_true(self):
        for entry in self.entries().values():
            if entry.artifact:
                assert sha256((self.output / entry.artifact).read_bytes()) == entry.sha256
