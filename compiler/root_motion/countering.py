"""Makes the tracks that undo a path, so that the path and the clip together give the source's pose at any time."""

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.edit import Track
from ...formats.model import Interpolation, TrackPath
from ...formats.root_motion import RootPath
from ...runtime.transforms import determinants, is_singular
from ..angles import cosine_and_sine
from ..clip_names import listed_clips
from ..curves import linear
from ..errors import Refusal, label
from ..vectors import cross, dot, normalized
from .take import Take, refined

# How far a translation, and again a rotation, may stray between two keys: metres, held between two shares of the size.
_EXACT, _LEAST_SHARE, _MOST_SHARE = 4e-6, 4e-7, 1.5e-6
_UNEVEN = 2e-5  # How far a parent's scale may differ from one horizontal direction to another.


def countering_tracks(take: Take, clip: int, nodes: Ints, path: RootPath, size: float) -> list[Track]:
    """For nodes of which none is below another. Raises Refusal."""
    parents, turns = take.whole.nodes.parents[nodes], bool(path.turns.any())
    times = np.union1d(take.key_times, path.times)
    frames = take.worlds(times, parents)
    _check_frames(take, nodes, frames, turns)
    gains = np.sqrt(dot(frames[..., :3], frames[..., :3]).max(axis=(0, 2)))  # Metres to a unit of each translation.

    def curve(seconds: Floats) -> Floats:
        """(times, nodes, 7): translations and rotations."""
        x, z, radians = (linear(seconds, path.times, column)[:, None] for column in path[1:])
        frames, state = take.worlds(seconds, parents), take.locals(seconds, nodes)
        inverses = _inverses(frames)
        places = dot(frames[..., :3], state.translations[..., None, :]) + frames[..., 3]
        cosine, sine = cosine_and_sine(radians)
        left_x, left_z = places[..., 0] - x, places[..., 2] - z
        wanted = np.stack([cosine * left_x - sine * left_z, places[..., 1], sine * left_x + cosine * left_z], axis=-1)
        translations = state.translations + dot(inverses, (wanted - places)[..., None, :])
        up = normalized(inverses[..., 1]) * np.sign(determinants(frames))[..., None]  # A mirror turns the other way.
        return np.concatenate([translations, _turned(state.rotations, up, -radians)], axis=-1)

    def excess(true: Floats, blended: Floats) -> Floats:
        shifts, twists = true[..., :3] - blended[..., :3], true[..., 3:] - normalized(blended[..., 3:])
        metres = np.maximum(np.sqrt(dot(shifts, shifts)) * gains, turns * 2 * np.sqrt(dot(twists, twists)) * size)
        shares: Floats = metres.max(axis=1) / min(max(_EXACT, _LEAST_SHARE * size), _MOST_SHARE * size)
        return shares

    times, keys = refined(times, curve, excess)
    parts = {TrackPath.TRANSLATION: keys[..., :3]} | ({TrackPath.ROTATION: keys[..., 3:]} if turns else {})
    return [
        Track(clip, node, part, Interpolation.LINEAR, times, values[:, at])
        for at, node in enumerate(nodes.tolist())
        for part, values in parts.items()
    ]


def _inverses(frames: Floats) -> Floats:
    """(..., 3, 3), without the translation."""
    first, second, third = (frames[..., axis] for axis in range(3))
    rows = np.stack([cross(second, third), cross(third, first), cross(first, second)], axis=-2)
    inverses: Floats = rows / determinants(frames)[..., None, None]
    return inverses


def _turned(rotations: Floats, axes: Floats, radians: Floats) -> Floats:
    """Each rotation, and then a turn about its axis. Along time, each has the sign that is nearest the one before."""
    cosine, sine = (each[..., None] for each in cosine_and_sine(radians / 2))
    vector, scalar = rotations[..., :3], rotations[..., 3:]
    turned_vector = cosine * vector + sine * (scalar * axes + cross(axes, vector))
    turned = np.concatenate([turned_vector, cosine * scalar - sine * dot(axes, vector)[..., None]], axis=-1)
    turned[1:] *= np.where(dot(turned[1:], turned[:-1]) < 0, -1, 1).cumprod(axis=0)[..., None]
    return turned


def _check_frames(take: Take, nodes: Ints, frames: Floats, turns: bool) -> None:
    x, y, z = (frames[..., row, :3] for row in range(3))
    departures = np.abs([dot(x, x) - dot(z, z), dot(x, z), dot(x, y), dot(y, z)]).max(axis=0)
    faults = {
        "have no volume, so that no translation of it undoes the travel": is_singular(frames),
        "are scaled unevenly, so that no rotation of it undoes the turn": turns
        & (departures > 2 * _UNEVEN * dot(x, x)),
    }
    for fault, found in faults.items():
        if found.any():
            node, model = int(nodes[found.any(axis=0).argmax()]), take.whole
            message = (
                f"in {listed_clips(model, [0])}, the parents of {label('node', node, model.nodes.names[node])} {fault}"
            )
            hint = "Apply the scale in the authoring tool, or leave this clip out of the glob."
            raise Refusal("IN_PLACE_IMPOSSIBLE", f"/animations/{model.source_clips[0]}", message, hint)
