"""Rest bounds, influence bounds and, with --collision, collision triangles."""

from ...formats.replacing import replace
from ...runtime.rest import with_rest_data
from ..context import Context
from ..draft import Draft


def add_rest_data(draft: Draft, context: Context) -> Draft:
    worlds = context.rest_worlds(draft.model.nodes)
    return replace(draft, model=with_rest_data(draft.model, collision=context.options.collision, worlds=worlds))
