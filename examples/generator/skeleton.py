"""The explorer's joints. It faces +Z with its left side at +X, and no joint is turned at rest."""

import numpy as np

_MIDDLE = {
    "root": (None, 0, 0, 0),
    "hips": ("root", 0, 0.42, 0),
    "spine": ("hips", 0, 0.50, 0),
    "chest": ("spine", 0, 0.60, 0),
    "head": ("chest", 0, 0.73, 0),
    "eyes": ("head", 0, 0.90, 0.16),
    "scarf": ("chest", 0.065, 0.69, 0.115),
    "tail.1": ("hips", 0, 0.41, -0.09),
    "tail.2": ("tail.1", 0, 0.36, -0.23),
    "tail.3": ("tail.2", 0, 0.40, -0.38),
}
_LEFT = {
    "ear": ("head", 0.12, 1.02, -0.01),
    "arm": ("chest", 0.125, 0.655, 0),
    "forearm": ("arm", 0.195, 0.545, -0.005),
    "hand": ("forearm", 0.25, 0.42, 0.012),
    "thigh": ("hips", 0.072, 0.40, 0),
    "shin": ("thigh", 0.075, 0.245, 0.01),
    "foot": ("shin", 0.078, 0.085, 0),
}
SIDES = {"L": 1, "R": -1}

_JOINTS = _MIDDLE | {
    f"{name}.{side}": (f"{parent}.{side}" if parent in _LEFT else parent, sign * x, y, z)
    for side, sign in SIDES.items()
    for name, (parent, x, y, z) in _LEFT.items()
}
PARENTS = {name: joint[0] for name, joint in _JOINTS.items()}
PLACES = {name: np.array(joint[1:], float) for name, joint in _JOINTS.items()}  # In model space.


def offset(name):
    """A joint's rest translation from its parent."""
    return (PLACES[name] - PLACES.get(PARENTS[name], 0)).round(6)
