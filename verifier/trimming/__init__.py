"""Takes out of the reference what --prune, --merge-draws and --prune-nodes took out of the artifact.

The reference follows the artifact only where it finds for itself that the option allows it. Whatever else is missing
stays in the reference, and shows as a difference.
"""

from ...formats.findings import Finding
from ...formats.model import Model
from ..reference.source import Source
from .attributes import without_unread_attributes
from .draws import with_draws_merged
from .homes import find_homes, spared_nodes
from .materials import with_equal_materials_merged
from .morphs import without_empty_targets
from .nodes import without_idle_nodes
from .tracks import check_rest_tracks


def follow_trimming(source: Source, model: Model) -> tuple[Source, list[Finding]]:
    """A reference with the nodes, draws, morph targets and materials that the artifact rightly has."""
    findings: list[Finding] = []
    if not source.trims:
        return source, findings
    spared, homes = spared_nodes(source), find_homes(source, model)
    if "prune" in source.trims:
        source = with_equal_materials_merged(source, model, homes, spared)
        source = without_unread_attributes(source, model, homes, spared)
        source = without_empty_targets(source, model, homes, spared)
    if "merge_draws" in source.trims:
        source = with_draws_merged(source, model, homes, spared, findings)
    if "prune_nodes" in source.trims:
        source = without_idle_nodes(source, model, findings)
    return source, [*findings, *check_rest_tracks(source, model)]
