"""Findings for objects that nothing in the scene uses."""

from collections.abc import Collection, Sequence

from ...formats.findings import Finding, info
from ..errors import label


def report_unused(kind: str, names: Sequence[object], used: Collection[int], findings: list[Finding]) -> None:
    """`kind` is the document's plural key, and `names` has an entry for each of its objects."""
    unused = sorted(set(range(len(names))).difference(used))
    if unused:
        name = text if isinstance(text := names[unused[0]], str) else ""
        first = label("mesh" if kind == "meshes" else kind.removesuffix("s"), unused[0], name)
        subject = f"{first} is" if len(unused) == 1 else f"{first} and {len(unused) - 1} more are"
        message, hint = f"{subject} left out: nothing in the scene uses it", "Nothing to do, unless it should be drawn."
        findings.append(info("UNUSED_OBJECT", f"/{kind}/{unused[0]}", message, hint, count=len(unused), name=name))
