"""--unit-scale: metres for each unit of the source."""

import msgspec

from ...formats.replacing import replace
from ..context import Context
from ..draft import Draft
from ..hierarchy import add_root


def scale_to_metres(draft: Draft, context: Context) -> Draft:
    """An added root holds the scale, so that no stored value of the source changes."""
    model, scale = draft.model, float(context.options.unit_scale)
    provenance = msgspec.structs.replace(model.provenance, unit_scale=scale)
    scaled = draft.with_model(nodes=add_root(model.nodes, "rigc unit scale", scale), provenance=provenance)
    return replace(scaled, unit_root=len(model.nodes))
