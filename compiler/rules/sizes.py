"""Limits on how much a model draws, and the budgets of a scene."""

from collections.abc import Iterator
from operator import mul

from ...formats import limits
from ...formats.census import Census
from ...formats.findings import Finding, warning
from ...formats.limits import MIB, Profile
from ..context import Context
from ..draft import Draft
from ..errors import OverLimit


def check_drawn_size(draft: Draft, context: Context) -> Draft:
    primitives, drawn = draft.model.geometry.primitives, draft.model.draws.primitives.tolist()
    vertices = primitives.vertex_counts.tolist()
    for what, amounts, limit in (
        ("vertices", vertices, limits.MAX_DRAWN_VERTICES),
        ("triangles", primitives.triangle_counts.tolist(), limits.MAX_DRAWN_TRIANGLES),
        ("morph deltas", list(map(mul, vertices, primitives.target_counts.tolist())), limits.MAX_DRAWN_MORPH_DELTAS),
    ):
        if (total := sum(amounts[primitive] for primitive in drawn)) > limit:
            raise OverLimit("/nodes", f"{what} are drawn, counting each instance", total, limit)
    return draft


def check_budgets(census: Census, profile: Profile) -> Iterator[Finding]:
    """Warn of a model that no scene could admit."""
    if census.palette_matrices > profile.palette_matrices:
        message = (
            f"the model alone needs {census.palette_matrices:,} palette matrices; a {profile.name} scene holds "
            f"{profile.palette_matrices:,}"
        )
        yield warning(
            "PALETTE_LIMIT", "/skins", message, "Each skinned primitive has a palette: merge materials and meshes."
        )
    if census.gpu_bytes > profile.gpu_bytes:
        message = (
            f"the model alone needs {census.gpu_bytes / MIB:.1f} MiB of GPU memory, {census.texture_bytes / MIB:.1f} "
            f"of it for textures; a {profile.name} catalog holds {profile.gpu_bytes // MIB}"
        )
        textured = census.gpu_bytes - census.texture_bytes < profile.gpu_bytes
        hint = "Use smaller textures; --max-texture N downsizes them." if textured else "Use fewer vertices."
        yield warning("GPU_BUDGET", "", message, hint)
