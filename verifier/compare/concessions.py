"""Where a material cannot be carried as it is, the reference follows the artifact, once it has found the cause itself.

An artifact may lack an image only if that is missing or damaged, and may number its UV sets in any way that leaves
each texture on the coordinates that it had.
"""

from copy import deepcopy
from dataclasses import replace

from ...formats.findings import Finding, error, warning
from ...formats.image_headers import image_header, is_damaged
from ...formats.model import Model
from ..reference.document import Object
from ..reference.primitives import Primitive
from ..reference.source import Source
from ..reference.surfaces import image_holders, slots_of, transform_of, uv_set
from .hints import REPORT

_STORED_SETS = 2


def conceded(source: Source, model: Model) -> tuple[Source, list[Finding]]:
    table = model.geometry.primitives
    meshes = [model.meshes[mesh].source_index for mesh in table.meshes.tolist()]
    made = dict(zip(zip(meshes, table.source_indices.tolist(), strict=True), table.materials.tolist(), strict=True))
    partners: dict[int, Object] = {}
    present: dict[int, set[int]] = {}
    for draw in source.draws:
        if (index := draw.primitive.material) is not None and (compiled := made.get((draw.mesh, draw.place), -1)) >= 0:
            partners.setdefault(index, model.surfaces.materials[compiled])
            present.setdefault(index, set()).update(draw.primitive.uv_sets)

    concessions = _Concessions(source, model)
    numberings: dict[int | None, dict[int, int]] = {}
    for index, partner in partners.items():
        concessions.follow_images(index, partner)
        if (numbering := concessions.follow_uv_sets(index, partner, present[index])) is not None:
            numberings[index] = numbering
    renumbered = {
        draw.primitive: _renumbered(draw.primitive, numberings[draw.primitive.material])
        for draw in source.draws
        if draw.primitive.material in numberings
    }
    draws = [replace(draw, primitive=renumbered.get(draw.primitive, draw.primitive)) for draw in source.draws]
    return replace(source, draws=draws, surfaces=concessions.surfaces), list(dict.fromkeys(concessions.findings))


def _renumbered(primitive: Primitive, numbering: dict[int, int]) -> Primitive:
    sets = {numbering[old]: values for old, values in primitive.uv_sets.items() if old in numbering}
    return replace(primitive, uv0=sets.get(0), uv1=sets.get(1), later_uvs={})


class _Concessions:
    def __init__(self, source: Source, model: Model) -> None:
        own = source.surfaces
        self.surfaces = replace(own, materials=deepcopy(own.materials), textures=deepcopy(own.textures))
        self.findings: list[Finding] = []
        self._written, self._compiled_textures = own, model.surfaces.textures

    def follow_images(self, index: int, partner: Object) -> None:
        theirs = {path: holder[key] for path, holder, key in slots_of(partner)}
        for path, holder, key in list(slots_of(self.surfaces.materials[index])):
            number = holder[key]["index"]
            images = {name: each["source"] for name, each in image_holders(self._written.textures[number]).items()}
            kept = image_holders(self._compiled_textures[theirs[path]["index"]]) if path in theirs else {}
            lost = [name for name, image in images.items() if self._is_lost(image, name in kept)]
            for name in lost:
                image_holders(self.surfaces.textures[number]).get(name, {}).pop("source", None)
            if lost and len(lost) == len(images) and path not in theirs:
                del holder[key]

    def _is_lost(self, image: int, in_artifact: bool) -> bool:
        data, fault = self.surfaces.images[image], self.surfaces.unread.get(image)
        if in_artifact:
            if fault:
                self.findings.append(error(fault.code, fault.pointer, fault.message, "Put the image back."))
            return False
        if data is not None:
            from .images import is_decodable

            if ((header := image_header(data)) and not is_damaged(data, header[0])) or is_decodable(data):
                return False
        message = f"the artifact lacks image {image}, which is {'missing' if fault else 'damaged'} in the source"
        self.findings.append(warning("VERIFY_LEFT_OUT", f"/images/{image}", message, "Mend the image, and compile."))
        return True

    def follow_uv_sets(self, index: int, partner: Object, present: set[int]) -> dict[int, int] | None:
        """The artifact's number for each set that the material still samples; None if there is no cause to renumber."""
        ours = {path: holder[key] for path, holder, key in slots_of(self.surfaces.materials[index])}
        theirs = {path: holder[key] for path, holder, key in slots_of(partner)}
        pairs = {(uv_set(slot), uv_set(theirs[path])) for path, slot in ours.items() if path in theirs}
        numbering = dict(pairs)
        if max(present, default=0) < _STORED_SETS or not len(pairs) == len(numbering) == len(set(numbering.values())):
            return None
        # The set of a texture whose image is lost may have taken one of the places.
        sampled = {uv_set(holder[key]) for _, holder, key in slots_of(self._written.materials[index])}
        unstored = sorted(old for old in present if numbering.get(old, 0) >= _STORED_SETS)
        for old in unstored:
            message = f"the artifact lacks TEXCOORD_{old}, which a texture of this material samples"
            if len(present & sampled) - len(unstored) < _STORED_SETS:
                self.findings.append(error("VERIFY_ATTRIBUTE", f"/materials/{index}", message, REPORT))
            else:
                hint = "Map the textures of one material with at most two UV sets."
                self.findings.append(warning("VERIFY_LEFT_OUT", f"/materials/{index}", message, hint))
        for path in ours.keys() & theirs.keys():
            for own, other in zip(_uv_holders(ours[path]), _uv_holders(theirs[path]), strict=True):
                own.pop("texCoord", None)
                own.update({"texCoord": other["texCoord"]} if "texCoord" in other else {})
        return numbering


def _uv_holders(slot: Object) -> tuple[Object, Object]:
    return slot, transform_of(slot)
