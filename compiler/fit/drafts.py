"""Small views of a skinned draft, and small changes to one."""

import numpy as np

from ...formats.arrays import Array, Floats, Ints
from ...formats.model import Model
from ...formats.replacing import replace
from ..draft import Draft


def influences(model: Model) -> tuple[Array, Array]:
    """The joints and the weights, which every model with a skin has."""
    joints, weights = model.geometry.joints, model.geometry.weights
    assert joints is not None
    assert weights is not None
    return joints, weights


def with_influences(draft: Draft, joints: Ints, weights: Floats) -> Draft:
    return draft.with_model(geometry=replace(draft.model.geometry, joints=joints, weights=weights))


def full_binds(draft: Draft) -> Floats:
    """The inverse binds as new (joints, 4, 4) matrices."""
    return np.concatenate([draft.model.skins.inverse_binds, draft.bind_rows[:, None]], axis=1)


def primitives_of(model: Model, vertices: Ints) -> Ints:
    return model.geometry.primitives.vertex_offsets.searchsorted(vertices, "right") - 1
