"""The channels of all clips as one table, checked a column at a time."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from ...formats.arrays import Bools, Ints, offsets_of
from ...formats.findings import Finding, Severity
from ...formats.model import Interpolation, TrackPath
from ..errors import EXPORT_AGAIN, Breach, label, noting
from .accessors import BYTE, FLOAT, NORMALIZED, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT, Accessors, as_floats
from .buffers import byte_column, column
from .schema import Document, PointedTarget

WIDTHS = np.array([3, 4, 3, 1])  # Components in a row of each path.

_PATHS = {path.name.lower(): path.value for path in TrackPath}
_FOREIGN = len(TrackPath)  # Any other path.
_INTERPOLATIONS = {kind.name: kind.value for kind in Interpolation}
_PACKED = np.zeros(2 * NORMALIZED, np.bool_)  # The integer formats that rotations and morph weights may have.
_PACKED[[kind + NORMALIZED - BYTE for kind in (BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT)]] = True


class Channels:
    """One row for each channel that is still to become a track."""

    def __init__(self, document: Document, findings: list[Finding]) -> None:
        self._document, self._findings = document, findings
        clips = document.animations
        channels = list(chain.from_iterable(clip.channels for clip in clips))
        samplers = list(chain.from_iterable(clip.samplers for clip in clips))
        channel_counts = column([len(clip.channels) for clip in clips])
        self.sampler_offsets = offsets_of([len(clip.samplers) for clip in clips])
        self.sampler_inputs = column([sampler.input for sampler in samplers])
        self._sampler_outputs = column([sampler.output for sampler in samplers])
        self._sampler_kinds = byte_column([_INTERPOLATIONS[sampler.interpolation] for sampler in samplers])
        self.clips: Ints = np.arange(len(clips)).repeat(channel_counts)
        self.places: Ints = np.arange(len(channels)) - offsets_of(channel_counts)[self.clips]
        targets = [channel.target for channel in channels]
        self.nodes: Ints = column([target.node for target in targets])
        self.paths = byte_column([_PATHS.get(target.path, _FOREIGN) for target in targets])
        self.samplers: Ints = column([channel.sampler for channel in channels]) + self.sampler_offsets[self.clips]

    @property
    def inputs(self) -> Ints:
        return self.sampler_inputs[self.samplers]

    @property
    def outputs(self) -> Ints:
        return self._sampler_outputs[self.samplers]

    @property
    def interpolations(self) -> Ints:
        return self._sampler_kinds[self.samplers]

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
            self.clips, self.places, self.nodes, self.paths, self.samplers = (
                values[~bad] for values in (self.clips, self.places, self.nodes, self.paths, self.samplers)
            )

    def reject(self, bad: Bools, code: str, words: Callable[[int], str] | str) -> None:
        self.report(bad, code, words)
        self.drop(bad)

    def _reject_unless_plain(self, bad: Bools, plain: Bools, code: str, words: Callable[[int], str]) -> None:
        self.report(bad & plain, code, words, change="its numbers are read as they are")
        self.reject(bad & ~plain, code, words)

    def check_samplers(self, accessors: Accessors) -> None:
        """Afterwards every row's key times can be read."""
        self.reject(self.samplers >= self.sampler_offsets[self.clips + 1], "UNRESOLVED_REFERENCE", "names no sampler")
        self.reject(
            np.maximum(self.inputs, self.outputs) >= len(accessors), "UNRESOLVED_REFERENCE", "names no accessor"
        )
        inputs, outputs = self.inputs, self.outputs
        if (unsound := ~(accessors.sound[inputs] & accessors.sound[outputs])).any():
            for accessor in np.unique([inputs[unsound], outputs[unsound]]).tolist():
                with noting(self._findings):
                    accessors.check(accessor, f"/accessors/{accessor}")
            self.drop(~(accessors.sound[inputs] & accessors.sound[outputs]))
        inputs = self.inputs
        if (odd := (accessors.shapes[inputs] != 1) | (accessors.formats[inputs] != FLOAT)).any():
            self._reject_unless_plain(
                odd,
                (accessors.shapes[inputs] == 1) & (accessors.formats[inputs] < FLOAT),
                "ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT",
                lambda row: f"has times of {accessors.describe(inputs[row])}, not SCALAR of float",
            )
        strided = accessors.strided[self.inputs] | accessors.strided[self.outputs]
        words = "has a view with a stride, which only vertex data may have"
        self.report(strided, "ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE", words, Severity.WARNING)

    def check_targets(self, accessors: Accessors, target_counts: Ints) -> None:
        """Afterwards every row drives a property of its own, with the right number of values."""
        foreign = (self.nodes < 0) | (self.paths == _FOREIGN)
        if foreign.any():
            unsaid, clips = foreign.copy(), self._document.animations
            for row in np.flatnonzero(foreign).tolist():  # Those with a pointer are dealt with elsewhere.
                unsaid[row] = not isinstance(clips[self.clips[row]].channels[self.places[row]].target, PointedTarget)
            words = "drives no property of a node, and is left out"
            hint = "Only translation, rotation, scale and morph weights are animated."
            self.report(unsaid, "CHANNEL_LEFT_OUT", words, Severity.WARNING, hint)
            self.drop(foreign)
        self.reject(self.nodes >= len(self._document.nodes), "UNRESOLVED_REFERENCE", "names no node")
        idle = (self.paths == TrackPath.WEIGHTS.value) & (target_counts[self.nodes] == 0)
        words = "has no drawn morph target to drive, and is left out"
        self.report(idle, "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", words, Severity.WARNING)
        self.drop(idle)

        outputs = self.outputs
        formats = accessors.formats[outputs]
        packable = (self.paths == TrackPath.ROTATION.value) | (self.paths == TrackPath.WEIGHTS.value)
        shaped = accessors.shapes[outputs] == WIDTHS[self.paths]
        if (odd := ~shaped | ~((formats == FLOAT) | (packable & _PACKED[formats - BYTE]))).any():
            self._reject_unless_plain(
                odd,
                shaped & ((self.paths != TrackPath.ROTATION.value) | (formats == FLOAT + NORMALIZED)),
                "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT",
                lambda row: f"cannot have values of {accessors.describe(outputs[row])}",
            )
        keys, rows = accessors.counts[self.inputs], accessors.counts[self.outputs]
        expected = keys * np.where(self.interpolations == Interpolation.CUBICSPLINE.value, 3, 1)
        expected *= np.where(self.paths == TrackPath.WEIGHTS.value, target_counts[self.nodes], 1)
        self.reject(
            rows != expected,
            "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT",
            lambda row: f"has {rows[row]:,} values where its {keys[row]:,} keys call for {expected[row]:,}",
        )
        self._check_duplicates(accessors)

    def _check_duplicates(self, accessors: Accessors) -> None:
        keys = (self.clips * len(self._document.nodes) + self.nodes) * len(TrackPath) + self.paths
        ordered = np.sort(keys)
        if (ordered[1:] == ordered[:-1]).any():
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
