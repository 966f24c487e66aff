"""The order of the passes, from a source's bytes to an artifact's: decode, then each stage below, then encode."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

import msgspec

from ..formats.findings import has_error
from ..formats.limits import PROFILES
from ..formats.model import Image
from ..formats.writer import write_artifact
from ..formats.writer.census import take_census
from .breaches import settle_breaches, settle_findings
from .context import Context, Pass
from .draft import Draft, Glb
from .errors import Refusal, Stop
from .files import Files
from .gltf.read import read_draft
from .options import DEFAULT_OPTIONS, CompileOptions, requested_edits
from .passes.directions import mend_directions
from .passes.ordering import order_vertices
from .passes.rest_data import add_rest_data
from .passes.shading import complete_vertices
from .passes.skinning import check_and_fit_skins, normalize_influences
from .rules.key_times import check_key_times
from .rules.poses import check_borrowed_clips, check_rest_pose, check_scale_keys
from .rules.sizes import check_budgets, check_drawn_size
from .rules.vertices import check_vertices


def _given(option: str, module: str, name: str) -> Pass:
    """A pass of passes/ that runs, and is imported, only if its option is not at the default.

    If the option is an edit and the pass returns a new draft, the artifact records it.
    """

    def run(draft: Draft, context: Context) -> Draft:
        if getattr(context.options, option) == DEFAULT_OPTIONS[option]:
            return draft
        chosen: Pass = getattr(import_module(f".passes.{module}", __package__), name)
        result = chosen(draft, context)
        return result if result is draft else _with_edit_noted(result, option, context.options)

    return run


def _add_clips(draft: Draft, context: Context) -> Draft:
    """Before the skins are fitted, so that repairs are measured on the added clips too."""
    if not context.added_clips:
        return draft
    from .passes.added_clips import add_clips

    return add_clips(draft, context)


def _with_edit_noted(draft: Draft, option: str, options: CompileOptions) -> Draft:
    provenance = draft.model.provenance
    edits = (*provenance.edits, *(edit for edit in requested_edits(options) if edit.option == option))
    return draft.with_model(provenance=msgspec.structs.replace(provenance, edits=edits))


class Stage(NamedTuple):
    passes: tuple[Pass, ...]
    stops_on_error: bool = True  # The first stages go on, so that one run reports every fault.


# Ordering comes first, so that the vertices are copied only once. A later pass that makes vertices orders them itself.
READ = Stage((order_vertices, check_drawn_size, _given("unit_scale", "units", "scale_to_metres")), stops_on_error=False)
CHECK_DATA = Stage((check_key_times, check_vertices, mend_directions, settle_breaches), stops_on_error=False)
CHECK_RIG = Stage((_add_clips, check_borrowed_clips, check_and_fit_skins, check_rest_pose))
EDIT = Stage(
    (
        _given("cut_clips", "clip_cuts", "cut_clips"),
        _given("rename_clips", "clip_choice", "rename_clips"),
        _given("keep_clips", "clip_choice", "keep_clips"),
        _given("drop_clips", "clip_choice", "drop_clips"),
        _given("in_place", "in_place", "take_out_travel"),
        _given("in_place_turn", "in_place", "take_out_turn"),
        _given("only_clips", "only_clips", "keep_only_clips"),
        _given("textures", "image_encoding", "encode_images"),
        _given("max_texture", "textures", "downsize_images"),
    )
)
COMPLETE = Stage(
    (
        _given("glb", "glb", "note_flat_shading"),
        normalize_influences,
        complete_vertices,
        check_drawn_size,
        add_rest_data,
        check_scale_keys,
    )
)
TRIM = Stage(
    (
        _given("keep_nodes", "pruning", "check_kept_nodes"),
        _given("prune", "pruning", "prune"),
        _given("merge_draws", "merging", "merge_draws"),
        _given("prune_nodes", "pruning", "prune_nodes"),
    )
)
SIMPLIFY = Stage(
    (
        _given("simplify", "simplification", "simplify"),
        _given("max_triangles", "simplification", "limit_triangles"),
        _given("lods", "simplification", "add_levels"),
    )
)
ROUND = Stage((_given("glb", "glb", "add_glb"), _given("tolerance", "lossy", "round_to_tolerance")))
STAGES = (READ, CHECK_DATA, CHECK_RIG, EDIT, COMPLETE, TRIM, SIMPLIFY, ROUND)


def run_stages(data: bytes, files: Files, context: Context, *, last: Stage = ROUND) -> Draft:
    """Decode the source and take it through the stages up to `last`. Raises Refusal or Stop if there is an error."""
    try:
        draft = read_draft(data, context.options.scene, files, context.findings, mend_images=context.options.fit)
        for stage in STAGES[: STAGES.index(last) + 1]:
            for each in stage.passes:
                draft = each(draft, context)
            if (stage.stops_on_error or stage is last) and has_error(context.findings):
                raise Stop
    except (Refusal, Stop, MemoryError):
        settle_findings(context)
        raise
    return draft


def build_artifact(data: bytes, files: Files, context: Context) -> tuple[bytes, Sequence[Image], Glb | None]:
    draft, options = run_stages(data, files, context), context.options
    model, census = draft.model, take_census(draft.model)
    context.findings += check_budgets(census, PROFILES[options.profile])
    artifact = write_artifact(model, census=census, encoded=draft.encoded, external_images=options.external_images)
    return artifact, model.surfaces.images, draft.glb
