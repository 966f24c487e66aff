"""Playing a model beside its pruned or merged form."""

import numpy as np
from scipy.spatial import cKDTree

import rigc

from .compiling import model_of


def player_of(source, **options):
    return rigc.ModelSkeletonPlayer(model_of(source, **options))


def positions_apart(one, other):
    """The furthest that a vertex of either player is from the other's nearest, at rest and through each clip."""
    clips = range(len(one.clip_names))
    instants = [(None, 0.0), *((clip, share * one.duration(clip)) for clip in clips for share in (0.3, 0.7, 1))]
    posed = [[player.sample(*instant).positions() for player in (one, other)] for instant in instants]
    return max(np.max(cKDTree(a).query(b)[0]) for pair in posed for a, b in (pair, pair[::-1]))
