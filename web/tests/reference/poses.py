"""Artifacts, and where the Python player puts their vertices: of the `built` models, or of the `corpus`."""

import subprocess
import sys

import numpy as np

import rigc
from support import outside
from support.compiling import compiled

from .models import models
from .output import FOLDER, finish, keep

MOST_CLIPS = 3


def orientation(draw):
    """Whether the draw is mirrored, or None where its matrices do not agree."""
    matrices = draw.world[None] if draw.palette is None else draw.palette
    signs = set(np.sign(np.linalg.det(matrices)).tolist())
    return signs == {-1} if signs in ({1}, {-1}) else None


def posed(name, data, shares):
    player = rigc.ModelSkeletonPlayer.create(data)
    count = len(player.clip_names)
    clips = sorted({count * part // MOST_CLIPS for part in range(MOST_CLIPS)}) if count else []
    samples, positions = [], []
    for clip, share in [(None, 0), *((clip, share) for clip in clips for share in shares)]:
        seconds = 0.0 if clip is None else share * player.duration(clip)
        try:
            pose = player.sample(clip, seconds, loop=False)
        except rigc.PoseError:
            continue  # The portable profile refuses this instant, so there is nothing to compare with.
        positions.append(pose.positions().astype(np.float64))
        size = float(np.linalg.norm(np.ptp(positions[-1], axis=0))) if len(positions[-1]) else 1
        mirrored = [orientation(draw) for draw in pose.objects]
        samples.append({"clip": clip, "seconds": seconds, "size": size, "mirrored": mirrored})
    return {"name": name, "artifact": keep(data), "samples": samples, "positions": keep(b"".join(positions))}


def built():
    for name, (gltf, options) in models().items():
        result = compiled(gltf, **options)
        assert result.ok, (name, result.findings)
        yield posed(name, result.artifact, (0, 0.13, 0.37, 0.61, 0.83, 1.2)) | {"source": keep(gltf.glb())}


def corpus(flags):
    """Under the portable profile, which splits palettes, and under the wide one where that refuses a model."""

    def compile_to(output, *arguments):
        command = [sys.executable, "-m", "rigc", "compile", "-o", output, "--fit", *flags, *arguments]
        subprocess.run(command, capture_output=True, check=False)
        return rigc.read_manifest(output).assets

    source = outside.SHARED / "corpus"
    for entry in compile_to(FOLDER / "portable", source):
        output = FOLDER / ("portable" if entry.artifact else f"wide-{len(list(FOLDER.iterdir()))}")
        (done,) = [entry] if entry.artifact else compile_to(output, source / entry.source, "--profile", "wide")
        yield posed(entry.source, (output / done.artifact).read_bytes(), (0.381, 0.857))


finish(list(built() if sys.argv[2] == "built" else corpus(sys.argv[3:])))
