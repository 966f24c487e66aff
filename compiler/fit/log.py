"""What the repairs did: their findings, the limit on how far they may move a vertex, and the artifact's record."""

from collections.abc import Sequence

import msgspec

from ...formats.findings import Finding, Severity, warning
from ...formats.model import Model
from ...formats.records import Repair
from ...formats.units import format_distance, parse_distance
from ...runtime.rest import with_rest_data
from ...runtime.size import working_size
from ..draft import Draft
from ..rules.skins import check_skins


class RepairLog:
    def __init__(self, faults: Sequence[Finding]) -> None:
        self._faults = faults
        self._hints = {fault.code: fault.hint for fault in faults}
        self._findings: list[Finding] = []

    def faults(self, code: str, place: str = "") -> list[Finding]:
        """The source's errors under a code, whose pointers start with `place`."""
        return [fault for fault in self._faults if fault.code == code and fault.pointer.startswith(place)]

    def branch(self) -> "RepairLog":
        """A copy, for repairs that may be given up."""
        other = RepairLog(self._faults)
        other._findings = self._findings.copy()
        return other

    def has(self, code: str) -> bool:
        return any(each.code == code for each in self._findings)

    def add(self, finding: Finding) -> None:
        self._findings.append(finding)

    def mended(self, fault: Finding, change: str, distance: float | None = None) -> None:
        """Turn one of the source's errors into a warning that goes on to say what changed."""
        message = f"{fault.message}; {change}"
        self.add(msgspec.structs.replace(fault, severity=Severity.WARNING, message=message, distance=distance))

    def note(self, code: str, pointer: str, message: str, count: int, name: str, distance: float | None = None) -> None:
        """A repair in its own words. It keeps the hint of the error, which says how to mend the source instead."""
        same = (fault.hint for fault in self._faults if (fault.code, fault.pointer) == (code, pointer))
        hint = next(same, self._hints.get(code, "Mend the other faults in the source, and this repair is not needed."))
        finding = warning(code, pointer, message, hint, count=count, name=name)
        self.add(msgspec.structs.replace(finding, distance=distance))

    def close(self, draft: Draft, max_error: str | None, findings: list[Finding]) -> Draft:
        self._note_side_effects(draft)
        furthest = {repair.code: repair.distance for repair in draft.model.provenance.repairs}
        for each in self._findings:
            if each.severity is Severity.WARNING:
                furthest[each.code] = max(furthest.get(each.code, 0.0), each.distance or 0.0)
        if max_error is None or not any(furthest.values()):
            findings += self._findings
        else:
            allowed = _metres(max_error, draft.model)
            findings += [_judged(each, allowed) for each in self._findings]
        repairs = tuple(Repair(code, distance) for code, distance in sorted(furthest.items()))
        return draft.with_model(provenance=msgspec.structs.replace(draft.model.provenance, repairs=repairs))

    def _note_side_effects(self, draft: Draft) -> None:
        """A fault can go with another's repair, as that of a dropped joint does. It must not go unsaid."""
        said = {(each.code, each.pointer) for each in self._findings}
        unsaid = [fault for fault in self._faults if (fault.code, fault.pointer) not in said]
        if unsaid := [fault for fault in unsaid if fault.pointer.startswith("/skins")]:
            left = {fault.code for fault in check_skins(draft)}
            for fault in unsaid:
                if fault.code not in left:
                    self.mended(fault, "the skin's other repairs remove this fault, and nothing moves for it")


def _metres(text: str, model: Model) -> float:
    distance = parse_distance(text)
    return distance.metres(working_size(with_rest_data(model, collision=False)) if distance.relative else 0.0)


def _judged(finding: Finding, allowed: float) -> Finding:
    if finding.distance is None or not finding.distance > allowed:
        return finding
    return msgspec.structs.replace(
        finding,
        severity=Severity.ERROR,
        message=f"{finding.message}; --max-repair-error allows {format_distance(allowed)}",
        hint=f"{finding.hint} To accept the repair instead, raise --max-repair-error.",
    )
