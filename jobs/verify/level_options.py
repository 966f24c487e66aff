"""Holds a simplified mesh and the levels of detail to the distances that the build asked for."""

from collections.abc import Iterator

from ...compiler.options import CompileOptions
from ...formats.model import Model
from ...formats.units import format_distance, parse_distance
from ...runtime.size import working_size
from ...verifier.compare.allowance import GROWTH


def level_problems(model: Model, options: CompileOptions) -> Iterator[str]:
    """Each follows the words "the artifact"."""
    simplified, accuracy, levels = model.provenance.simplified, model.provenance.accuracy, model.geometry.levels
    if not simplified and not levels:
        return
    moved = (simplified.error if simplified else 0) + (accuracy.tolerance if accuracy else 0)
    size = working_size(model) + GROWTH * moved  # At least the size that the compiler saw.
    if simplified and options.max_triangles is None:
        if options.simplify is None:
            yield "is simplified, which the build did not ask for"
        elif simplified.error > parse_distance(options.simplify).metres(size):
            yield f"is simplified by {format_distance(simplified.error)}, but the build asked for {options.simplify}"
    asked = sorted(parse_distance(each).metres(size) for each in options.lods)
    if len(levels) > len(asked):
        yield f"has {len(levels)} levels of detail, but the build asked for {len(asked)}"
    # Any of those that were asked for may have been left out.
    elif any(level.error > most for level, most in zip(reversed(levels), reversed(asked), strict=False)):
        errors = ", ".join(format_distance(level.error) for level in levels)
        yield f"has levels of detail at {errors}, but the build asked for {', '.join(options.lods)}"
