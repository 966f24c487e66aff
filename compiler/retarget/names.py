"""Reads joint names: `mixamorig:LeftUpLeg`, `thigh_l` and `DEF-thigh.L` each give a side and a few words."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

LEFT, RIGHT = "left", "right"
_SIDES = {"l": LEFT, "lf": LEFT, "left": LEFT, "r": RIGHT, "rt": RIGHT, "right": RIGHT}
_NAMESPACE = re.compile(r"^.*[:|]|^mixamorig\d*", re.IGNORECASE | re.DOTALL)
_WORD = re.compile(r"(?i:left|right)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_MOST_SHARE = 0.7  # Of the joints, for a first word to be the rig's prefix.


class Name(NamedTuple):
    side: str  # LEFT, RIGHT or "".
    words: tuple[str, ...]  # In lower case; a run of digits is a word.

    @property
    def key(self) -> str:
        return f"{self.side} {''.join(self.words)}" if self.words else ""


def read_name(text: str) -> Name:
    words = [word.lower() for word in _WORD.findall(_NAMESPACE.sub("", text))]
    places = [at for at, word in enumerate(words) if word in _SIDES]
    side = _SIDES[words.pop(places[-1])] if places else ""
    return Name(side, tuple(words))


def without_prefix(names: Sequence[Name], joints: Sequence[int]) -> list[Name]:
    """Takes off the first words that most joints share, as those of `Character1_Hips` and `Bip01 Pelvis`."""
    shorter = list(names)
    while firsts := Counter(shorter[joint].words[0] for joint in joints if len(shorter[joint].words) > 1):
        prefix, count = firsts.most_common(1)[0]
        if count < max(_MOST_SHARE * len(joints), 2):
            break
        shorter = [Name(side, words[1:] if words[:1] == (prefix,) and words[1:] else words) for side, words in shorter]
    return shorter
