"""Ready-made pictures of an artifact. Each call replaces the renderer's catalog."""

from dataclasses import replace

from ..formats.model import Artifact
from .image_files import encode_animation, encode_still
from .look import TURNTABLE_SECONDS, Look, loop_times
from .renderer import Renderer
from .studio import Studio


def thumbnail(renderer: Renderer, artifact: Artifact, size: int = 256) -> bytes:
    """A PNG of the rest pose."""
    return encode_still(Studio(renderer, artifact.model).frames(Look((size, size)), None, [0.0])[0])


def animation(
    renderer: Renderer,
    artifact: Artifact,
    clip: int | str | None = 0,
    size: int = 256,
    frames: int = 24,
    seconds: float | None = None,
) -> bytes:
    """An animated WebP of one round of a clip, or of its first `seconds`.

    For None, or a model without clips, the camera circles the rest pose.
    """
    studio, look = Studio(renderer, artifact.model), Look((size, size))
    if clip is None or not len(artifact.model.clips):
        return encode_animation(studio.frames(replace(look, spin=True), None, [0.0] * frames), TURNTABLE_SECONDS)
    seconds = studio.player.duration(clip) if seconds is None else seconds
    return encode_animation(studio.frames(look, clip, loop_times(seconds, frames if seconds else 1)), seconds)
