"""Takes the travel and the turn out of a clip, as a path on the ground. See docs/clips.md."""

import numpy as np

from ...formats.edit import Track, select_clips, select_nodes
from ...formats.model import Model
from ...formats.root_motion import RootPath
from ...native.runtime.tree import Tree
from ...runtime.rest import in_scene, with_rest_data
from .countering import countering_tracks
from .path import find_path
from .take import Take, moving_parts

_TRUNK_SHARE = 3  # A node of the trunk carries more than one in so many of the figure's parts.


class Extractor:
    """For one model, whose weights have passed the rules."""

    def __init__(self, model: Model) -> None:
        model, count = with_rest_data(model, collision=False), len(model.nodes)
        self._tree, self._size, shown = Tree(model.nodes.parents), model.size, in_scene(model.nodes)
        self._skeleton = select_nodes(model, np.ones(count, np.bool_), holders=np.zeros(count, np.bool_)).model
        joints = model.skins.joints[np.isfinite(model.skins.influence_bounds[:, 0, 0])]
        holders = model.draws.nodes[model.draws.skins < 0]
        self._shown, self._drawn = shown, np.isin(np.arange(count), np.concatenate([joints, holders]))

        parts = self._drawn & self._tree.at_or_below(joints) if len(joints) else self._drawn
        if not parts.any():
            parts = shown & (np.arange(count) < model.provenance.source_nodes)
        loads = self._tree.subtree_sums(parts)
        heaviest_first = np.lexsort((self._tree.depths(), -loads))
        self._trunk = heaviest_first[loads[heaviest_first] * _TRUNK_SHARE > parts.sum()]

    def extract(self, clip: int, *, turn: bool) -> tuple[RootPath, list[Track]] | None:
        """The path, and the tracks with which the clip stays in place. None if it goes nowhere. Raises Refusal."""
        played = select_clips(self._skeleton, np.array([clip])).model
        moving = moving_parts(played)
        # Whatever is seen or moves must lose the path, also beside the root joint: feet are often not below the hips.
        affected = self._drawn | (moving.any(axis=1) & self._shown)
        topmost = np.flatnonzero(affected & (self._tree.path_sums(affected) == 1))
        take = Take(played, self._tree.at_or_above(np.concatenate([self._trunk, topmost])))
        path = find_path(take, self._trunk[moving[self._trunk, 0]], self._trunk[moving[self._trunk, 1] & turn])
        if path is None:
            return None
        return path, countering_tracks(take, clip, topmost, path, self._size or take.extent or 1.0)
