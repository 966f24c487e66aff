"""The order of the passes, from a source's bytes to an artifact's."""

from collections.abc import Sequence
from dataclasses import replace

from ..formats.arrays import Floats
from ..formats.findings import Finding, has_error
from ..formats.limits import PROFILES
from ..formats.model import Image, Model
from ..formats.writer import write_artifact
from ..formats.writer.census import take_census
from ..runtime.rest import with_rest_data
from ..runtime.transforms import rest_worlds
from .files import Files
from .gltf.buffers import Unreadable
from .gltf.meshes import check_drawn_size
from .gltf.read import read_draft
from .options import CompileOptions
from .passes.shading import complete_vertices
from .rules.poses import check_borrowed_clips, check_budgets, check_rest_pose, check_scale_keys
from .rules.skins import check_skins
from .rules.weights import check_weights, normalize_influences


def valid_model(
    data: bytes, options: CompileOptions, files: Files, clips: Sequence[Model], findings: list[Finding]
) -> tuple[Model, Floats]:
    """Return a model that passes every rule, and its rest world matrices. Raises Refusal or Unreadable."""
    draft = read_draft(data, options, files, findings)
    findings += check_borrowed_clips(draft.model, clips)
    faults = [*check_skins(draft), *check_weights(draft)]
    if faults and options.fit:
        from .fit import repair

        draft = repair(draft, faults, options, clips, findings)
        faults = [*check_skins(draft), *check_weights(draft)]  # What no repair mends is still an error.
    worlds = rest_worlds(draft.model.nodes)
    findings += [*faults, *check_rest_pose(draft, worlds)]
    if has_error(findings):
        raise Unreadable
    return replace(draft.model, geometry=normalize_influences(draft.model.geometry)), worlds


def build_artifact(
    data: bytes, options: CompileOptions, files: Files, clips: Sequence[Model], findings: list[Finding]
) -> tuple[bytes, list[Image]]:
    model, worlds = valid_model(data, options, files, clips, findings)
    model = complete_vertices(model)
    check_drawn_size(model.geometry, model.draws)
    if options.max_texture is not None:
        from .passes.textures import downsize_images

        model = downsize_images(model, options.max_texture, findings)
    model = with_rest_data(model, collision=options.collision, worlds=worlds)
    findings += check_scale_keys(model)
    encoded = None
    if options.tolerance is not None:
        from .tolerance import compress

        model, encoded = compress(model, options.tolerance, clips, findings)
    if has_error(findings):
        raise Unreadable
    census = take_census(model)
    findings += check_budgets(census, PROFILES[options.profile])
    artifact = write_artifact(model, census=census, encoded=encoded, external_images=options.external_images)
    return artifact, model.surfaces.images
