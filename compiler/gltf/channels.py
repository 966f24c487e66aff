"""The channels of all clips as one table, checked a column at a time."""

from collections.abc import Callable

import numpy as np

from ...formats.arrays import Bools, Ints
from ...formats.findings import Finding, Severity
from ...formats.model import Interpolation, TrackPath
from ...native.compiler import channel_rules as rules
from ..errors import EXPORT_AGAIN, Breach, label, noting
from .accessors import FLOAT, NORMALIZED, Accessors, as_floats
from .schema import CHANNELS, SAMPLERS, Document, PointedTarget

WIDTHS = np.array([3, 4, 3, 1])  # Components in a row of each path.


class Channels:
    """One row for each channel that is still to become a track."""

    def __init__(self, document: Document, accessors: Accessors, target_counts: Ints, findings: list[Finding]) -> None:
        """`target_counts` is for each node."""
        self._document, self._findings, clips = document, findings, document.animations
        own_channels, own_samplers = [clip.channels for clip in clips], [clip.samplers for clip in clips]
        channels, samplers = CHANNELS.columns(own_channels), SAMPLERS.columns(own_samplers)
        rows, _, self._all_marks = rules.mark_channels(
            channel_offsets=CHANNELS.offsets(own_channels),
            sampler_offsets=SAMPLERS.offsets(own_samplers),
            sampler_ids=channels["sampler"],
            target_nodes=channels["target.node"],
            paths=channels["target.path"],
            inputs=samplers["input"],
            outputs=samplers["output"],
            interpolations=samplers["interpolation"],
            table=accessors.table,
            target_counts=target_counts[: len(document.nodes)],
        )
        self._hold(rows)

    def _hold(self, rows: Ints) -> None:
        self._rows = rows
        self.clips, self.places, self.nodes, self.paths = rows[:4]
        self.inputs, self.outputs, self.interpolations, self._marks = rows[4:]

    def marked(self, mark: int) -> Bools | None:
        """The rows with a mark of the kernel's; None if no channel had it."""
        return self._marks & mark != 0 if self._all_marks & mark else None

    def report(
        self,
        bad: Bools,
        code: str,
        words: Callable[[int], str] | str,
        severity: Severity = Severity.ERROR,
        hint: str = EXPORT_AGAIN,
        change: str = "",
    ) -> None:
        """One finding for each clip, which counts its bad rows and describes the first. A Breach if it has a change."""
        if not np.count_nonzero(bad):
            return
        rows = np.flatnonzero(bad)
        clips, firsts, counts = np.unique(self.clips[rows], return_index=True, return_counts=True)
        for clip, row, count in zip(clips.tolist(), rows[firsts].tolist(), counts.tolist(), strict=True):
            animation, node = self._document.animations[clip], int(self.nodes[row])
            subject = f"the {animation.channels[self.places[row]].target.path} track"
            if 0 <= node < len(self._document.nodes):
                subject += f" of {label('node', node, self._document.nodes[node].name)}"
            message = (
                f"in {label('clip', clip, animation.name)}, {subject} {words if isinstance(words, str) else words(row)}"
            )
            if count > 1:
                message += f" (the first of {count} such tracks)"
            pointer = f"/animations/{clip}/channels/{self.places[row]}"
            fields = code, severity, pointer, message, hint, count, animation.name or ""
            self._findings.append(Breach(*fields, change=change) if change else Finding(*fields))

    def drop(self, bad: Bools) -> None:
        if np.count_nonzero(bad):
            self._hold(self._rows.compress(~bad, axis=1))

    def reject(self, bad: Bools, code: str, words: Callable[[int], str] | str) -> None:
        self.report(bad, code, words)
        self.drop(bad)

    def _reject_unless_plain(self, bad: Bools, plain: Bools, code: str, words: Callable[[int], str]) -> None:
        self.report(bad & plain, code, words, change="its numbers are read as they are")
        self.reject(bad & ~plain, code, words)

    def check_samplers(self, accessors: Accessors) -> None:
        """Afterwards every row's key times can be read."""
        for mark, words in ((rules.NO_SAMPLER, "names no sampler"), (rules.NO_ACCESSOR, "names no accessor")):
            if (unresolved := self.marked(mark)) is not None:
                self.reject(unresolved, "UNRESOLVED_REFERENCE", words)
        if (unsound := self.marked(rules.UNSOUND)) is not None:
            for accessor in np.unique([self.inputs[unsound], self.outputs[unsound]]).tolist():
                with noting(self._findings):
                    accessors.check(accessor, f"/accessors/{accessor}")
            self.drop(accessors.sound[self.inputs] & accessors.sound[self.outputs] == 0)
        if (odd := self.marked(rules.ODD_TIMES)) is not None:
            inputs = self.inputs
            self._reject_unless_plain(
                odd,
                (accessors.shapes[inputs] == 1) & (accessors.formats[inputs] < FLOAT),
                "ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT",
                lambda row: f"has times of {accessors.describe(inputs[row])}, not SCALAR of float",
            )
        if (strided := self.marked(rules.STRIDED)) is not None:
            words = "has a view with a stride, which only vertex data may have"
            self.report(strided, "ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE", words, Severity.WARNING)

    def check_targets(self, accessors: Accessors, target_counts: Ints) -> None:
        """Afterwards every row drives a property of its own, with the right number of values."""
        if (foreign := self.marked(rules.FOREIGN)) is not None:
            unsaid, clips = foreign.copy(), self._document.animations
            for row in np.flatnonzero(foreign).tolist():  # Those with a pointer are dealt with elsewhere.
                unsaid[row] = not isinstance(clips[self.clips[row]].channels[self.places[row]].target, PointedTarget)
            words = "drives no property of a node, and is left out"
            hint = "Only translation, rotation, scale and morph weights are animated."
            self.report(unsaid, "CHANNEL_LEFT_OUT", words, Severity.WARNING, hint)
            self.drop(foreign)
        if (unresolved := self.marked(rules.NO_NODE)) is not None:
            self.reject(unresolved, "UNRESOLVED_REFERENCE", "names no node")
        if (idle := self.marked(rules.IDLE)) is not None:
            words = "has no drawn morph target to drive, and is left out"
            self.report(idle, "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", words, Severity.WARNING)
            self.drop(idle)
        if (odd := self.marked(rules.ODD_VALUES)) is not None:
            outputs = self.outputs
            shaped, formats = accessors.shapes[outputs] == WIDTHS[self.paths], accessors.formats[outputs]
            self._reject_unless_plain(
                odd,
                shaped & ((self.paths != TrackPath.ROTATION.value) | (formats == FLOAT + NORMALIZED)),
                "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT",
                lambda row: f"cannot have values of {accessors.describe(outputs[row])}",
            )
        if (miscounted := self.marked(rules.MISCOUNTED)) is not None:
            keys, rows = accessors.counts[self.inputs], accessors.counts[self.outputs]
            expected = keys * np.where(self.interpolations == Interpolation.CUBICSPLINE.value, 3, 1)
            expected *= np.where(self.paths == TrackPath.WEIGHTS.value, target_counts[self.nodes], 1)
            self.reject(
                miscounted,
                "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT",
                lambda row: f"has {rows[row]:,} values where its {keys[row]:,} keys call for {expected[row]:,}",
            )
        if self._all_marks & rules.REPEATED:
            self._drop_repeats(accessors)

    def _drop_repeats(self, accessors: Accessors) -> None:
        """The channel that a marked one repeats may have been dropped, so they are paired anew."""
        keys = (self.clips * len(self._document.nodes) + self.nodes) * len(TrackPath) + self.paths
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        first = firsts[groups]
        repeated = first != np.arange(len(keys))
        same = repeated & (self.interpolations == self.interpolations[first])
        for own in (self.inputs, self.outputs):
            rows = np.flatnonzero(same & (own != own[first]))
            same[rows] = [_equal(accessors, *pair) for pair in zip(own[rows], own[first[rows]], strict=True)]
        code = "ANIMATION_DUPLICATE_TARGETS"
        self.report(same, code, "is listed twice; the copy is left out", Severity.WARNING)

        def rivals(row: int) -> str:
            return f"has different keys in channels {self.places[first[row]]} and {self.places[row]}"

        self.report(repeated & ~same, code, rivals, change="the first of them is kept")
        self.drop(repeated)


def _equal(accessors: Accessors, *indices: int) -> bool:
    first, second = (as_floats(accessors.rows(at), accessors.records[at].normalized) for at in indices)
    return np.array_equal(first, second)
