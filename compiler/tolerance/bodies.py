"""Measures a library's rounded clips on the bodies that will play them.

A lossy body keeps to BODY_SHARE of its tolerance on the exact clips, and the clips keep to the rest on the exact body.
The two errors add up to the tolerance at most, and neither file needs to know how the other was rounded.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.model import Model, TrackPath
from ...formats.units import parse_distance
from ...native.runtime.curves import Curves
from ...native.tolerance.meter import Wanted
from ...runtime.animator import curves_of
from ...runtime.borrowing import borrow_clips, match_nodes
from ...runtime.size import working_size
from ..bodies import Body
from .panels import MARGIN
from .points import find_points, with_sorted_lanes
from .reach import Reach
from .trials import BODY_SHARE, Trials


class Pairing:
    """A body with the exact clips of a library."""

    def __init__(self, library: Model, body: Body, tolerance: str, metres: float) -> None:
        """`tolerance` is the library's, and `metres` what that comes to on the library itself."""
        model, size = body.model, working_size(body.model)
        if body.is_own:
            library, model = _named_by_index(library), _named_by_index(model)
        self.size, self.partners = size or 1.0, match_nodes(model.nodes, library.nodes)
        self.played = borrow_clips(replace(model, geometry=with_sorted_lanes(model.geometry)), library)
        self.weight_partners = _weight_partners(library, model, self.partners)
        self.metres = min(metres, parse_distance(tolerance).metres(size))
        if body.tolerance is not None:
            self.metres = min(self.metres, (1 - BODY_SHARE) * parse_distance(body.tolerance).metres(size))


def pairings(library: Model, bodies: Sequence[Body], tolerance: str, metres: float) -> list[Pairing]:
    """Only for the bodies that the clips move."""
    found = (Pairing(library, body, tolerance, metres) for body in bodies)
    return [pairing for pairing in found if (pairing.partners[library.clips.nodes] >= 0).any() and pairing.metres > 0]


class BodyTrials:
    """Gives a body's errors by the library's nodes, scaled so that the body's limit comes out as the library's."""

    def __init__(self, library: Model, pairing: Pairing, limit: float, loose: bool) -> None:
        """Raises TooFastError."""
        played, self._pairing = pairing.played, pairing
        trials = Trials(played, find_points(played.geometry), (), pairing.size, loose)
        self._trials, self._reach, self._side = trials.own, trials.reach, trials.side_of(played)
        self._scale = limit / (pairing.metres * (1 - MARGIN))
        self._origins = _curve_origins(curves_of(library), self._side.curves, pairing)

    def raised(self, reach: Reach) -> Reach:
        """The library's reach, wherever this body's is not longer."""
        own, nodes, weights = self._reach, self._pairing.partners, self._pairing.weight_partners
        return reach._replace(
            translations=np.maximum(reach.translations, self._on_library(own.translations, nodes)),
            rotations=np.maximum(reach.rotations, self._on_library(own.rotations, nodes)),
            own_rotations=np.maximum(reach.own_rotations, self._on_library(own.own_rotations, nodes)),
            morph_weights=np.maximum(reach.morph_weights, self._on_library(own.morph_weights, weights)),
        )

    def at_keys(self, curves: Curves, clips: Bools, floor: float) -> Floats:
        """(clips + 1, nodes): the worst at or below each node, where that is above `floor`."""
        side, keys = self._side._replace(curves=self._lent(curves)), self._trials.keys
        errors = self._trials.meter.errors(side, keys[clips[keys.clips]], Wanted.WORST_BELOW_NODES, floor / self._scale)
        return self._on_library(errors.by_node.T, self._pairing.partners).T

    def throughout(self, curves: Curves, clips: Bools, floor: float) -> Floats:
        """The same, at any time."""
        side, (instants, middles) = self._side._replace(curves=self._lent(curves)), self._trials.panels.of_clips(clips)
        errors = self._trials.meter.errors(side, instants, Wanted.EVERY_INSTANT, floor / self._scale, middles)
        return self._on_library(errors.by_node.T, self._pairing.partners).T

    def _on_library(self, rows: Floats, partners: Ints) -> Floats:
        """0 for what has no partner."""
        padded = np.concatenate([rows, np.zeros((1, *rows.shape[1:]))])
        scaled: Floats = padded[partners] * self._scale
        return scaled

    def _lent(self, rounded: Curves) -> Curves:
        """The body's curves, with the keys of the library's rounded ones."""
        exact, origins = self._side.curves, self._origins

        def picked(theirs: Ints, ours: Ints) -> Ints:
            return np.where(origins >= 0, theirs[origins], ours).astype(ours.dtype)

        return replace(
            exact,
            interpolations=picked(rounded.interpolations, exact.interpolations),
            key_counts=picked(rounded.key_counts, exact.key_counts),
            first_keys=picked(rounded.first_keys + len(exact.times), exact.first_keys),
            first_values=picked(rounded.first_values + len(exact.values), exact.first_values),
            strides=picked(rounded.strides, exact.strides),
            times=np.concatenate([exact.times, rounded.times]),
            values=np.concatenate([exact.values, rounded.values]),
        )


def _named_by_index(model: Model) -> Model:
    return replace(model, nodes=replace(model.nodes, names=[str(node) for node in range(len(model.nodes))]))


def _weight_partners(library: Model, body: Model, partners: Ints) -> Ints:
    """For each morph weight of the library, the body's, or -1. The library may have been pruned of some targets."""
    found = np.full(len(library.nodes.morph_weights), -1)
    for node in np.flatnonzero((library.target_counts > 0) & (partners >= 0)).tolist():
        mesh, partner = library.meshes[library.nodes.meshes[node]], partners[node]
        if mesh.target_count + len(mesh.dropped_targets) == body.target_counts[partner]:
            targets = np.delete(np.arange(body.target_counts[partner]), list(mesh.dropped_targets))
            found[slice(*library.morph_weight_offsets[node : node + 2])] = body.morph_weight_offsets[partner] + targets
    return found


def _curve_origins(library: Curves, lent: Curves, pairing: Pairing) -> Ints:
    """For each lent curve, the library's that it is; -1 for one that only repeats a pruned library's rest pose."""
    width = max(lent.nodes, lent.weights) + 1

    def names(curves: Curves, slots: Ints) -> Ints:
        return (curves.owners * len(TrackPath) + curves.paths) * width + slots + 1

    is_morph = library.paths == TrackPath.WEIGHTS.value
    slots = np.append(pairing.partners, pairing.weight_partners)[library.slots + is_morph * library.nodes]
    theirs, ours = names(library, slots), names(lent, lent.slots)
    order = np.argsort(theirs, kind="stable")
    found = order[np.minimum(theirs[order].searchsorted(ours), len(order) - 1)]
    return np.where(theirs[found] == ours, found, -1)
