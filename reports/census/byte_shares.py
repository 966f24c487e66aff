"""Where the bytes of a model go: to meshes, clips, images or the rest."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .tables import HOLDS

if TYPE_CHECKING:
    from .details import Details

PARTS = ("meshes", "clips", "images", "other")
# By what a section holds. The rest is of meshes.
_PART_OF = {
    "clips": "clips",
    "root motion": "clips",
    "images": "images",
    "names and materials": "other",
    "nodes": "other",
}


class Shares(NamedTuple):
    meshes: int = 0
    clips: int = 0
    images: int = 0  # Without `image_files`.
    other: int = 0
    image_files: Mapping[str, int] = {}  # Bytes by SHA-256, since models share these files.

    @property
    def parts(self) -> tuple[int, ...]:
        """In the order of PARTS."""
        return self.meshes, self.clips, self.images + sum(self.image_files.values()), self.other

    @property
    def total(self) -> int:
        return sum(self.parts)


def artifact_shares(details: "Details", file_bytes: int) -> Shares:
    stored = dict.fromkeys(PARTS, 0)
    for section in details.sections:
        holds = HOLDS.get(section.tag)
        stored[_PART_OF.get(holds, "meshes") if holds else "other"] += section.stored_bytes
    stored["other"] += file_bytes - sum(stored.values())
    files = {texture.sha256: texture.file_bytes for texture in details.textures if details.external_images}
    return Shares(stored["meshes"], stored["clips"], stored["images"], stored["other"], files)


def summed(shares: Sequence[Shares]) -> Shares:
    """An image file that several models use counts once."""
    return Shares(
        sum(each.meshes for each in shares),
        sum(each.clips for each in shares),
        sum(each.images for each in shares),
        sum(each.other for each in shares),
        {digest: size for each in shares for digest, size in each.image_files.items()},
    )
