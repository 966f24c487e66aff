"""--tolerance: rounds the model as far as the distance allows."""

from dataclasses import replace

from ..context import Context
from ..draft import Draft
from ..tolerance import compress


def round_to_tolerance(draft: Draft, context: Context) -> Draft:
    assert context.options.tolerance is not None
    model, encoded = compress(
        draft.model, context.options.tolerance, context.played_clips, context.findings, context.bodies
    )
    return replace(draft, model=model, encoded=encoded)
