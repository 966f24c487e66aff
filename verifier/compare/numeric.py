"""Everything that is compared without drawing."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from ...formats.findings import Finding, Severity
from ...formats.materials import Material, TextureSlot
from ...formats.model import Model
from ...formats.units import format_distance
from ...runtime.animator import Animator
from ...runtime.errors import PoseError
from ..reference.donor import Donor
from ..reference.source import Source
from .allowance import Allowance
from .arcs import with_artifacts_arcs
from .attributes import check_attributes
from .concessions import conceded
from .hints import REPORT
from .labels import check_labels
from .loose import loose_trials
from .materials import MaterialComparison
from .motion import Motion, MotionMeter, Worst
from .nodes import NodeMeter
from .order import check_order
from .pairs import Pair, match_draws
from .probes import JointProbes, MorphProbes, borrowed_trials
from .rematching import rematch
from .structure import check_clips, check_counts, check_nodes, pair_draws
from .surfaces import SurfaceMeter, pose_pairs
from .trials import ClipTrial, Instant, RestTrial, Subject, Trial

_SKINNED_IN_FULL = 4  # Poses of each kind: clips, joint probes and morph probes.
_PART_WAY = 0.4  # Through a clip, where it has left its first pose.


def furthest(candidates: Sequence[Worst]) -> Worst:
    return max(candidates, key=lambda worst: worst.distance, default=Worst())


def _spread(count: int, most: int) -> list[int]:
    """At most `most` of the numbers below `count`, evenly apart."""
    chosen = min(count, most)
    return [(2 * step + 1) * count // (2 * chosen) for step in range(chosen)]


class NumericComparison:
    """`donors` are the files of `--clips`. Making one does the work.

    If `source` has only the triangles of a simplified artifact, `full` has all: they decide which texels count, and
    which tangents are right.
    """

    def __init__(
        self,
        source: Source,
        model: Model,
        donors: Sequence[Donor] = (),
        *,
        loosely: bool = False,
        full: Source | None = None,
    ) -> None:
        self.findings = list(check_counts(source, model))
        comparable, is_reduced = not self.findings, full is not None and full is not source
        if comparable:
            source, self.findings = conceded(with_artifacts_arcs(source, Animator(model)), model)
        self.subject = subject = Subject(source, model)
        self.allowance = Allowance.of(model)
        self.materials = MaterialComparison(source, model, (full or source).draws)
        self.rest = Instant(RestTrial(subject), 0)
        self.pairs: list[Pair] = []
        self.motions: list[Motion] = []
        self.nodes, self.surfaces = NodeMeter(subject, self.allowance), SurfaceMeter(self.allowance)
        self._clips: list[Trial] = []
        self._probes: list[Trial] = []
        self.trials: list[Trial] = []
        if not comparable:
            return

        draws, unpaired = pair_draws(source, model)
        self.findings += [
            *check_nodes(source, model),
            *check_clips(source, model),
            *check_labels(source, model),
            *unpaired,
        ]
        clips = [ClipTrial(subject, index) for index in range(len(source.clips))]
        self._clips = [*clips, *(trial for donor in donors for trial in borrowed_trials(subject, donor))]
        self._probes = [JointProbes(subject), MorphProbes(subject)]
        self.trials = [self.rest.trial, *self._clips, *self._probes, *(loose_trials(subject) if loosely else ())]

        guessed = match_draws(source, model, draws, self.allowance)
        self.motions = self._measure(guessed, self.nodes)
        self.pairs = rematch(guessed, self.motions, self.allowance, self._measure)
        if changed := [number for number, pair in enumerate(self.pairs) if pair is not guessed[number]]:
            for number, motion in zip(changed, self._measure([self.pairs[number] for number in changed]), strict=True):
                self.motions[number] = motion

        whole = conceded(full, model)[0] if full and is_reduced else source  # With the artifact's numbers for UV sets.
        found = [*self._stored_findings(whole), *self._motion_findings(), *self.nodes.findings()]
        found = found or list(check_order(source, model, self.pairs, self.allowance, self._measure))
        self._skin_in_full()
        # The player's skinning of wrong data is wrong too, which is not worth saying twice.
        self.findings += dict.fromkeys(found or self.surfaces.findings())
        self.findings += [trial.undrawable for trial in clips if trial.undrawable]

    def samples(self, most: int) -> list[Instant]:
        """The rest pose, up to `most` clips and morph probes, and joint probes to make up for a lack of clips."""
        clips = [trial for trial in self._clips if trial.count > 1] or self._clips
        clips = [clips[number] for number in _spread(len(clips), most)]
        instants = [self.rest, *(Instant(trial, int(trial.count * _PART_WAY)) for trial in clips)]
        for trial, wanted in zip(self._probes, (most - len(clips), (most + 1) // 2), strict=False):
            instants += [Instant(trial, number) for number in _spread(trial.count, wanted)]
        return instants

    @property
    def worst_fault(self) -> Worst:
        faults = [motion.fault for motion in self.motions if motion.fault.instant]
        return furthest(faults or [worst for worst, _ in self.nodes.faults.values()])

    def _measure(self, pairs: Sequence[Pair], nodes: NodeMeter | None = None) -> list[Motion]:
        meter = MotionMeter(pairs, self.allowance, self.subject.model.morph_weight_offsets)
        for trial in self.trials:
            for batch in trial.batches():
                meter.measure(batch)
                if nodes:
                    nodes.measure(batch)
        return meter.motions

    def _skin_in_full(self) -> None:
        for instant in self.samples(_SKINNED_IN_FULL) if self.pairs else ():
            try:
                posed = pose_pairs(self.pairs, instant, self.allowance)
            except PoseError:
                continue  # Beyond float32; the clip's warning says so.
            for each in posed:
                self.surfaces.measure(each, instant, self.subject.source.mesh_name(each.pair.draw))

    def _normal_map(self, material: int) -> TextureSlot | None:
        materials = self.subject.model.surfaces.materials
        return None if material < 0 else msgspec.convert(materials[material], Material, strict=False).normal_texture

    def _stored_findings(self, whole: Source) -> Iterator[Finding]:
        source, model = self.subject.source, self.subject.model
        full = {draw: other.primitive for draw, other in zip(source.draws, whole.draws, strict=True)}
        for pair in {pair.links: pair for pair in self.pairs}.values():
            materials = np.unique(model.geometry.primitives.materials[model.draws.primitives[pair.rows]]).tolist()
            for material in materials:
                yield from self.materials.findings(pair.draw.primitive.material, material, pair.draw.pointer)
            yield from check_attributes(
                pair, full[pair.draw], self.allowance, self._normal_map(materials[0]), source.mesh_name(pair.draw)
            )

    def _motion_findings(self) -> Iterator[Finding]:
        faulty = sorted(zip(self.pairs, self.motions, strict=True), key=lambda each: each[1].fault.distance)
        for pair, motion in {
            pair.draw.pointer: (pair, motion) for pair, motion in faulty if motion.fault.instant
        }.values():
            count, (distance, instant, allowed) = pair.links.count(motion.wrong), motion.fault
            message = (
                f"{count:,} of {len(pair.declared):,} vertices stray from the source, by up to "
                f"{format_distance(distance)} in {instant}; {format_distance(allowed)} is allowed"
            )
            name = self.subject.source.mesh_name(pair.draw)
            yield Finding("VERIFY_POSITION", Severity.ERROR, pair.draw.pointer, message, REPORT, count, name, distance)
