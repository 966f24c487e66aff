"""The catalog: the geometry, materials and palette buffer that presentations refer to."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...formats.findings import Finding
from ...formats.limits import INSTANCE_BYTES, MATERIAL_BYTES, MIB, PALETTE_MATRIX_BYTES, VERTEX_BYTES, Profile
from ...runtime.scene.presentation import PresentationError
from ...runtime.scene.presentation_checks import DrawNeeds
from .assets import Asset, Part
from .device import Gpu
from .images import texture_bytes
from .meshes import Mesh, part_bytes
from .pipelines import Pipelines
from .resources import Owner
from .surfaces import Surface, SurfaceLoader


def object_bytes(part: Part) -> int:
    """What each object that shows the part adds: its record, and a vertex buffer of its own if it morphs."""
    morphs = part.morph_positions is not None and len(part.morph_positions) > 0
    return INSTANCE_BYTES + VERTEX_BYTES * len(part.positions) * morphs


def _reserved_bytes(asset: Asset) -> int:
    return sum(object_bytes(asset.parts[draw.part]) for draw in asset.draws)


def _asset_bytes(asset: Asset) -> int:
    if not asset.draws:
        return 0
    surfaces = MATERIAL_BYTES * (len(asset.materials) + 1) + sum(map(texture_bytes, asset.images))
    return sum(map(part_bytes, asset.parts)) + surfaces + _reserved_bytes(asset)


def _palette_bytes(assets: Mapping[str, Asset], profile: Profile) -> int:
    skinned = any(draw.rest_palette is not None for asset in assets.values() for draw in asset.draws)
    return profile.palette_matrices * PALETTE_MATRIX_BYTES * skinned


def catalog_bytes(assets: Mapping[str, Asset], profile: Profile) -> int:
    """The conservative count on which a catalog is admitted, with room for one object for each draw."""
    return sum(map(_asset_bytes, assets.values())) + _palette_bytes(assets, profile)


def over_budget(what: str, needed: int, profile: Profile, detail: str) -> PresentationError:
    return PresentationError(
        "GPU_BUDGET",
        f"{what} {needed:,} GPU bytes and the {profile.name} profile allows {profile.gpu_bytes:,} "
        f"({profile.gpu_bytes // MIB:,} MiB); {detail}",
    )


def check_budget(assets: Mapping[str, Asset], accepted: int, profile: Profile) -> None:
    """The accepted catalog stays until its successor is whole, so both must fit at once."""
    needed = accepted + catalog_bytes(assets, profile)
    if needed > profile.gpu_bytes:
        sizes = [(_asset_bytes(asset), repr(name)) for name, asset in assets.items()]
        sizes += [(accepted, "the accepted catalog")] * (accepted > 0)
        largest = ", ".join(f"{name} ({size:,})" for size, name in sorted(sizes, reverse=True)[:3])
        raise over_budget("the catalog needs", needed, profile, f"the largest parts are {largest}")


class Resident(NamedTuple):
    """An asset on the GPU."""

    asset: Asset
    meshes: list[Mesh]
    surfaces: list[Surface]  # The default is last, where a material index of -1 finds it.


class Catalog:
    """Made all or none."""

    def __init__(
        self,
        assets: Mapping[str, Asset],
        profile: Profile,
        pipelines: Pipelines,
        texture_limit: int,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        self.bytes = catalog_bytes(assets, profile)
        self.reserved_bytes = sum(map(_reserved_bytes, assets.values()))
        self.owner = owner = Owner(pipelines.owner.device, cancelled)
        self.residents: dict[str, Resident] = {}
        self.needs: dict[str, list[DrawNeeds]] = {name: [] for name in assets}
        self.findings: list[Finding] = []
        self.palettes: Gpu = None
        self.palette_group: Gpu = None
        with owner.all_or_none():
            loader = SurfaceLoader(owner, pipelines.layouts["material"], texture_limit)
            for name, asset in assets.items():
                if asset.draws:
                    self._load(name, asset, loader)
            if size := _palette_bytes(assets, profile):
                self.palettes = owner.buffer(size, "STORAGE")
                self.palette_group = owner.bind_group(pipelines.layouts["palettes"], [self.palettes])

    def _load(self, name: str, asset: Asset, loader: SurfaceLoader) -> None:
        meshes = [Mesh(self.owner, part) for part in asset.parts]
        surfaces, findings = loader.load(asset)
        self.residents[name] = Resident(asset, meshes, surfaces)
        self.findings += [finding for finding in findings if finding not in self.findings]
        for draw in asset.draws:
            needs = meshes[draw.part].skinned_needs
            self.needs[name].append(needs._replace(joints=None) if draw.rest_palette is None else needs)
