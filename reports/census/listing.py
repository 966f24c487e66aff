"""What the HTML page is made from."""

from collections.abc import Sequence
from typing import NamedTuple

from ...formats.findings import Finding
from ...formats.records import Repair
from ..budgets import Limits
from .byte_shares import Shares, artifact_shares
from .totals import Item


class Listed(NamedTuple):
    """One file. Its item has the findings that `rigc validate` would give it."""

    item: Item
    limits: Limits
    accepted: Sequence[Finding]  # Those that the baseline hides.
    over_budget: bool  # Whether or not the baseline accepts it.
    refused: bool
    source: Shares | None

    @property
    def repairs(self) -> Sequence[Repair]:
        return self.item.details.repairs if self.item.details else ()

    @property
    def output(self) -> Shares | None:
        asset, details, _ = self.item
        return artifact_shares(details, asset.file_bytes or 0) if details else None


class Listing(NamedTuple):
    files: Sequence[Listed]
    findings: Sequence[Finding]  # These three are of the folder as a whole.
    accepted: Sequence[Finding]
    limits: Limits
