"""Breaches of glTF whose meaning is plain. The model is read as it was meant, and --fit decides whether it is kept."""

import msgspec

from ..formats.findings import Finding, Severity
from ..formats.records import Repair
from .context import Context
from .draft import Draft
from .errors import Breach


def settle_findings(context: Context) -> set[str]:
    """Turn each Breach into an error, or with --fit into a warning that says what changed. Returns those codes."""
    mended = set()
    for at, each in enumerate(context.findings):
        if isinstance(each, Breach):
            fields = msgspec.structs.asdict(each)
            change = fields.pop("change")
            if context.options.fit:
                fields |= {"severity": Severity.WARNING, "message": f"{each.message}; {change}"}
                mended.add(each.code)
            context.findings[at] = Finding(**fields)
    return mended


def settle_breaches(draft: Draft, context: Context) -> Draft:
    """The artifact records the codes of those that were mended."""
    provenance = draft.model.provenance
    if not (codes := settle_findings(context) - {repair.code for repair in provenance.repairs}):
        return draft
    repairs = (*provenance.repairs, *map(Repair, sorted(codes)))
    return draft.with_model(provenance=msgspec.structs.replace(provenance, repairs=repairs))
