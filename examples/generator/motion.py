"""The explorer's clips. Each is a function from a phase in 0..1 to a pose, and ends where it began."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from tests.support.gltf_builder import Track

from .sculpt import ramp, unit
from .skeleton import PLACES, SIDES, offset

KEYS_PER_SECOND = 30
WALK_SECONDS = 0.8
WALK_SPEED = 0.7  # Metres a second at which the planted foot does not slide.
STANCE = 0.56  # The share of a stride that a foot spends on the ground.
HEEL, TOE = -0.03, 0.09  # Where the sole rolls, along Z from the ankle.


class Pose(NamedTuple):
    turns: dict  # Joint name to Rotation.
    shift: np.ndarray  # Of the hips.
    eyes_open: float = 1.0


def turned(x=0.0, y=0.0, z=0.0):
    return Rotation.from_euler("zxy", [z, x, y], degrees=True)


def swing(phase, lag=0.0):
    return np.cos(2 * np.pi * (phase - lag))


def blink(phase, at, length):
    return 1 - 0.88 * ramp(abs(phase - at), length / 2, 0)


def aim(rest_direction, direction):
    return Rotation.align_vectors([unit(direction)], [unit(rest_direction)])[0]


def leg(side, hips, shift, ankle, foot):
    """Turns that put the ankle at a place with the knee forward, and give the foot its turn in model space."""
    upper, lower = offset(f"shin.{side}"), offset(f"foot.{side}")
    hip = PLACES["hips"] + shift + hips.apply(offset(f"thigh.{side}"))
    thigh_length, shin_length, reach = np.linalg.norm([upper, lower, ankle - hip], axis=1)
    down = (ankle - hip) / reach
    drop = min((thigh_length**2 - shin_length**2 + reach**2) / (2 * reach), thigh_length)
    knee = hip + down * drop + unit((0, 0, 1) - down * down[2]) * np.sqrt(thigh_length**2 - drop**2)
    thigh, shin = aim(upper, knee - hip), aim(lower, ankle - knee)
    return {f"thigh.{side}": hips.inv() * thigh, f"shin.{side}": thigh.inv() * shin, f"foot.{side}": shin.inv() * foot}


def step(side, phase):
    """The ankle's place and the foot's turn, for a stride that starts as the heel lands."""
    stride = WALK_SPEED * WALK_SECONDS
    flight = max(phase - STANCE, 0) / (1 - STANCE)
    forward = stride * (STANCE / 2 - phase + ramp(flight, 0, 1)) - 0.015
    pitch = -20 * ramp(phase, 0.12, 0) + 42 * ramp(phase, 0.34, 0.66) - 62 * ramp(phase, 0.66, 1)
    foot, pivot = turned(x=pitch), np.array([0, 0, TOE if pitch > 0 else HEEL])
    lift = 0.03 * np.sin(np.pi * flight) ** 2
    return foot.apply(PLACES[f"foot.{side}"] - pivot) + pivot + (0, lift, forward), foot


def tail(phase, degrees, bounce=0.0):
    return {
        f"tail.{link}": turned(x=bounce * swing(2 * phase, 0.15 + 0.14 * link), y=degrees * swing(phase, 0.12 * link))
        for link in (1, 2, 3)
    }


def walk(phase):
    shift = np.array([0.012 * swing(phase, 0.28), -0.018 - 0.014 * swing(2 * phase, 0.1), 0])
    hips = turned(x=2, y=-7 * swing(phase), z=2.5 * swing(phase, 0.25))
    turns = tail(phase, 11, 4) | {
        "hips": hips,
        "spine": turned(x=2, y=6 * swing(phase), z=-2 * swing(phase, 0.25)),
        "chest": turned(x=1.5 * swing(2 * phase, 0.2), y=7 * swing(phase, 0.03)),
        "head": turned(x=-5 + 2 * swing(2 * phase, 0.32), y=-5 * swing(phase, 0.04), z=-2.5 * swing(phase, 0.35)),
        "scarf": turned(x=-9 - 7 * swing(2 * phase, 0.1), z=9 * swing(phase, 0.4)),
    }
    for side, sign in SIDES.items():
        own = (phase + (side == "R") / 2) % 1
        turns |= leg(side, hips, shift, *step(side, own))
        turns[f"arm.{side}"] = turned(x=2 + 28 * swing(own, 0.03), z=-5 * sign)
        turns[f"forearm.{side}"] = turned(x=-22 + 14 * swing(own, 0.12))
        turns[f"hand.{side}"] = turned(x=18 - 30 * swing(own, 0.04))  # Keeps what it carries near upright.
        turns[f"ear.{side}"] = turned(x=6 * swing(2 * phase, 0.45), z=-4 * sign * swing(2 * phase, 0.4))
    return Pose(turns, shift)


def stand(phase, wags):
    """Breathing and shifting weight over planted feet."""
    breath = swing(phase, 0.5)
    shift = np.array([0.008 * swing(phase, 0.25), -0.005 + 0.003 * breath, 0])
    hips = turned(z=1.2 * swing(phase, 0.25))
    turns = tail(wags * phase, 10) | {"hips": hips, "chest": turned(x=-1.5 * breath, z=-2 * swing(phase, 0.3))}
    for side, sign in SIDES.items():
        turns |= leg(side, hips, shift, PLACES[f"foot.{side}"], turned(y=8 * sign))
        turns[f"arm.{side}"] = turned(z=sign * (1.5 * breath - 4))
        turns[f"forearm.{side}"] = turned(x=-10)
        turns[f"hand.{side}"] = turned(x=10)
    return turns, shift


def idle(phase):
    turns, shift = stand(phase, wags=2)
    look = ramp(phase, 0.05, 0.2) - 2 * ramp(phase, 0.38, 0.58) + ramp(phase, 0.8, 0.97)
    turns["head"] = turned(x=-3 * look**2, y=22 * look, z=-5 * look)
    turns["ear.L"] = turned(z=-18 * ramp(abs(phase - 0.7), 0.035, 0))
    return Pose(turns, shift, blink(phase, 0.45, 0.07))


def wave(phase):
    turns, shift = stand(phase, wags=4)
    raised = ramp(phase, 0, 0.2) * ramp(phase, 1, 0.78)
    turns["spine"] = turned(z=6 * raised)
    turns["head"] = turned(x=-4 * raised, z=9 * raised)
    turns["arm.L"] = turned(y=-12 * raised, z=70 * raised) * turns["arm.L"]
    turns["forearm.L"] = turned(z=raised * (38 + 20 * swing(4 * phase))) * turns["forearm.L"]
    turns["hand.L"] = turned(y=70 * raised, z=15 * raised * swing(4 * phase, 0.15)) * turns["hand.L"]
    turns["ear.L"] = turned(z=-7 * raised * swing(4 * phase, 0.2))
    return Pose(turns, shift, blink(phase, 0.85, 0.1))


def add_clips(gltf, nodes):
    for clip, seconds in ((idle, 4.0), (walk, WALK_SECONDS), (wave, 2.0)):
        times = np.linspace(0, seconds, round(seconds * KEYS_PER_SECOND) + 1)
        poses = [clip(time / seconds % 1) for time in times]
        tracks = [
            Track(nodes["hips"], "translation", times, np.round([offset("hips") + pose.shift for pose in poses], 6)),
            Track(nodes["eyes"], "scale", times, np.round([(1, pose.eyes_open, 1) for pose in poses], 6)),
        ]
        for name in poses[0].turns:
            keys = [pose.turns[name].as_quat(canonical=True) for pose in poses]
            tracks.append(Track(nodes[name], "rotation", times, np.round(keys, 7)))
        gltf.clip(clip.__name__, *tracks, extras={"metresPerSecond": WALK_SPEED} if clip is walk else None)
