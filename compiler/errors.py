"""How a reader gives up on one part of a source and lets the others go on."""

import msgspec

from ..formats.findings import Finding, error

# Stands for "no better hint here": the code's entry in the catalogue takes its place.
EXPORT_AGAIN = "The exporter wrote invalid glTF: export the model again, with a current exporter."


class Refusal(Exception):
    """Carries an error finding up to whoever can skip the faulty part."""

    def __init__(self, code: str, pointer: str, message: str, hint: str = EXPORT_AGAIN, *, name: str = "") -> None:
        super().__init__(message)
        self.finding = error(code, pointer, message, hint, name=name)


class Breach(Finding, frozen=True):
    """An error in what was read all the same, since its meaning is plain. See compiler/breaches.py."""

    change: str = ""  # What --fit does about it.


def breach(
    code: str, pointer: str, message: str, change: str, hint: str = EXPORT_AGAIN, *, count: int = 1, name: str = ""
) -> Finding:
    return mendable(error(code, pointer, message, hint, count=count, name=name), change)


def mendable(fault: Finding, change: str) -> Finding:
    return Breach(**msgspec.structs.asdict(fault), change=change)


class OverLimit(Refusal):
    """A resource limit is passed, so nothing more may be read."""

    def __init__(self, pointer: str, what: str, amount: int, limit: int) -> None:
        hint = "Split the model over several files. If the file is small, it is damaged."
        super().__init__("RESOURCE_LIMIT", pointer, f"{amount:,} {what}; the limit is {limit:,}", hint)


class Stop(Exception):
    """The findings so far include errors after which nothing more can be learnt."""


class noting:  # A class, since a generator-based manager costs five times as much, once for each attribute.
    """Note a refusal and carry on after the block, so that one run reports every fault."""

    def __init__(self, findings: list[Finding]) -> None:
        self._findings = findings

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, problem: BaseException | None, traceback: object) -> bool:
        if not isinstance(problem, Refusal) or isinstance(problem, OverLimit):
            return False
        self._findings.append(problem.finding)
        return True


def check_reference(index: int, count: int, pointer: str, kind: str) -> None:
    if not 0 <= index < count:
        raise Refusal("UNRESOLVED_REFERENCE", pointer, f"there is no {kind} {index}: the file has {count}")


def label(kind: str, index: int, name: str | None) -> str:
    """How a message names a culprit: `joint 3 "hand.L"`."""
    return f'{kind} {index} "{name}"' if name else f"{kind} {index}"


def pointer_to(*steps: str | int) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)
