"""Checks one primitive's accessors and finds its data, without copying a vertex."""

import re
from typing import NamedTuple

from ...formats.arrays import Array, Ints
from ...formats.findings import Finding, error, info, warning
from ...formats.limits import BYTE_WEIGHT_SUM_SLACK, WEIGHT_SUM_SLACK
from ..errors import EXPORT_AGAIN, Refusal, check_reference, label, mendable, noting, pointer_to
from .accessors import BYTE, FLOAT, NORMALIZED, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT, Accessors
from .schema import Document, Primitive
from .topology import TRIANGLES, check_corners, read_triangles
from .uv_sets import STORED

_UNSIGNED = (UNSIGNED_BYTE, UNSIGNED_SHORT)
_SHARES = (FLOAT, UNSIGNED_BYTE + NORMALIZED, UNSIGNED_SHORT + NORMALIZED)
_DIRECTIONS = (FLOAT, BYTE + NORMALIZED, SHORT + NORMALIZED)
_COORDINATES = (*_SHARES, *_DIRECTIONS, *_UNSIGNED, BYTE, SHORT)  # As KHR_mesh_quantization allows.


class _Rule(NamedTuple):
    types: tuple[str, ...]
    formats: tuple[int, ...]
    words: str


_UV = _Rule(("VEC2",), _COORDINATES, "VEC2 of float, byte or short")
_ATTRIBUTES = {
    "POSITION": _Rule(("VEC3",), _COORDINATES, "VEC3 of float, byte or short"),
    "NORMAL": _Rule(("VEC3",), _DIRECTIONS, "VEC3 of float, or of normalized byte or short"),
    "TANGENT": _Rule(("VEC4",), _DIRECTIONS, "VEC4 of float, or of normalized byte or short"),
    "TEXCOORD_0": _UV,
    "TEXCOORD_1": _UV,
    "COLOR_0": _Rule(("VEC3", "VEC4"), _SHARES, "VEC3 or VEC4 of float, or of normalized unsigned byte or short"),
}
_INFLUENCES = {
    "JOINTS": _Rule(("VEC4",), _UNSIGNED, "VEC4 of unsigned byte or short"),
    "WEIGHTS": _Rule(("VEC4",), _SHARES, "VEC4 of float, or of normalized unsigned byte or short"),
}
_DELTAS = {"POSITION": _ATTRIBUTES["POSITION"], "NORMAL": _ATTRIBUTES["NORMAL"], "TANGENT": _ATTRIBUTES["NORMAL"]}
_INFLUENCE_NAME = re.compile(r"(JOINTS|WEIGHTS)_(0|[1-9][0-9]?)")


_Choice = tuple[dict[str, _Rule], int]  # The attributes to read, and how many influence sets are among them.


class Stream(NamedTuple):
    values: Array  # (source vertices, width), in the accessor's component type.
    normalized: bool


class SourcePrimitive(NamedTuple):
    place: int  # In its mesh.
    record: Primitive
    triangles: Ints  # uint32 (t, 3), as in the source.
    streams: dict[str, Stream]
    targets: list[dict[str, Stream]]
    influence_sets: int

    @property
    def weight_slack(self) -> float:
        in_bytes = self.influence_sets and self.streams["WEIGHTS_0"].values.itemsize == 1
        return BYTE_WEIGHT_SUM_SLACK if in_bytes else WEIGHT_SUM_SLACK


class PrimitiveReader:
    def __init__(
        self, document: Document, accessors: Accessors, uv_sets: dict[int, list[str]], findings: list[Finding]
    ) -> None:
        """`uv_sets` has the attributes that become the stored UV sets, for each material that is renumbered."""
        self._document, self._accessors, self._uv_sets, self._findings = document, accessors, uv_sets, findings
        self._choices: dict[tuple[object, ...], _Choice] = {}

    def read(self, mesh: int, index: int, *, skinned: bool) -> SourcePrimitive | None:
        """Return None, after a finding, if the primitive is faulty or has nothing to draw."""
        record, pointer = self._document.meshes[mesh].primitives[index], f"/meshes/{mesh}/primitives/{index}"
        name = self._document.meshes[mesh].name or ""
        subject = f"primitive {index} of {label('mesh', mesh, name)}"
        if record.mode < TRIANGLES or "POSITION" not in record.attributes:
            code, what = "MESH_PRIMITIVE_NO_POSITION", "has no positions"
            if record.mode < TRIANGLES:
                code, what = "PRIMITIVE_LEFT_OUT", "draws points" if record.mode == 0 else "draws lines"
            hint = "Only triangles are compiled. Turn off loose edges and points in the exporter, or give them faces."
            self._findings.append(warning(code, pointer, f"{subject} {what}, and is left out", hint, name=name))
            return None
        counted = record.indices if record.indices >= 0 else record.attributes["POSITION"]
        if counted < len(self._accessors) and self._accessors.counts.item(counted) == 0:
            message, hint = f"{subject} has no triangle, and is left out", "Delete the empty material slot."
            place = f"{pointer}/indices" if record.indices >= 0 else pointer
            self._findings.append(warning("EMPTY_ENTITY", place, message, hint, name=name))
            return None
        faults: list[Finding] = []
        primitive = None
        with noting(faults):
            primitive = self._read(record, index, pointer, subject, name, skinned, faults)
        self._findings += faults
        return primitive

    def _read(
        self, record: Primitive, index: int, pointer: str, subject: str, name: str, skinned: bool, faults: list[Finding]
    ) -> SourcePrimitive | None:
        accessors = self._accessors
        if record.material >= 0:
            check_reference(record.material, len(self._document.materials), f"{pointer}/material", "material")
        rules, sets = self._attributes(record, pointer, subject, name, skinned)
        wanted = [("attributes", key, record.attributes[key], rule) for key, rule in rules.items()]
        for target, deltas in enumerate(record.targets):
            wanted += [
                (f"targets/{target}", key, at, _DELTAS[key])
                for key, at in deltas.items()
                if key in _DELTAS and key in rules
            ]
        for place, key, accessor, _ in wanted:
            if not accessors.is_sound(accessor):
                with noting(faults):
                    accessors.check(accessor, f"{pointer}/{place}/{key}")
        if faults:
            return None

        triangles = None
        unpacked: dict[str, Array] = {}
        if record.extensions and "KHR_draco_mesh_compression" in record.extensions:
            from .draco import decode_primitive

            triangles, unpacked = decode_primitive(record, accessors, pointer)
        streams: dict[str, dict[str, Stream]] = {}
        for place, key, accessor, rule in wanted:
            values = unpacked[key] if place == "attributes" and key in unpacked else accessors.rows(accessor)
            stream = Stream(values, accessors.is_normalized(accessor))
            if not accessors.has_format(accessor, rule.types, rule.formats):
                message = f"{key} of {subject} is {accessors.describe(accessor)}; it must be {rule.words}"
                code = "MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT"
                fault = error(code, f"{pointer}/{place}/{key}", message, EXPORT_AGAIN, name=name)
                stream = self._read_plainly(fault, key, accessor, stream, rule, place != "attributes", faults)
            streams.setdefault(place, {})[key] = stream
        if faults:
            return None
        count = len(streams["attributes"]["POSITION"].values)
        for place, key, _, _ in wanted:
            if (own := len(streams[place][key].values)) != count:
                code = "MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT"
                if place != "attributes":
                    code = "MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT"
                message = f"{key} of {subject} has {own:,} elements, and POSITION has {count:,}"
                fault = error(code, f"{pointer}/{place}/{key}", message, EXPORT_AGAIN, name=name)
                if own > count and not _INFLUENCE_NAME.fullmatch(key):
                    self._findings.append(mendable(fault, "those that belong to no vertex are left out"))
                else:
                    faults.append(fault)
        if triangles is None:
            triangles = read_triangles(record, count, accessors, pointer, self._findings)
        check_corners(triangles, count, pointer, subject, name)
        if faults or not len(triangles):
            return None
        if not accessors.bounded.item(record.attributes["POSITION"]):
            code, message = "MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS", f"{subject} has no POSITION min and max"
            self._findings.append(warning(code, f"{pointer}/attributes/POSITION", message, EXPORT_AGAIN, name=name))
        targets = [streams.get(f"targets/{target}", {}) for target in range(len(record.targets))]
        stored = streams["attributes"]
        if names := dict(zip(self._uv_sets.get(record.material, ()), STORED, strict=False)):
            stored = {names.get(key, key): stream for key, stream in stored.items()}
        return SourcePrimitive(index, record, triangles, stored, targets, sets)

    def _read_plainly(
        self, fault: Finding, key: str, accessor: int, stream: Stream, rule: _Rule, morph: bool, faults: list[Finding]
    ) -> Stream:
        from .plain_formats import plain_reading

        reading = plain_reading(key, self._accessors.records[accessor], stream.values, rule.types, morph=morph)
        if reading is None:
            faults.append(fault)
            return stream
        self._findings.append(mendable(fault, reading.change))
        return Stream(reading.values, reading.normalized)

    def _attributes(self, record: Primitive, pointer: str, subject: str, name: str, skinned: bool) -> _Choice:
        """Most primitives of a file have the same ones, so a choice that gave no finding is used again."""
        offer = skinned, tuple(record.attributes), tuple(self._uv_sets.get(record.material, ()))
        if offer in self._choices and not record.targets:
            return self._choices[offer]
        said = len(self._findings)
        choice = self._choose_attributes(record, pointer, subject, name, skinned)
        if len(self._findings) == said:
            self._choices[offer] = choice
        return choice

    def _choose_attributes(self, record: Primitive, pointer: str, subject: str, name: str, skinned: bool) -> _Choice:
        rules = {key: rule for key, rule in _ATTRIBUTES.items() if key in record.attributes}
        if uv_sets := self._uv_sets.get(record.material):
            rules = {key: rule for key, rule in rules.items() if key not in STORED}
            rules |= {key: _UV for key in uv_sets if key in record.attributes}
        if "NORMAL" not in rules:
            rules.pop("TANGENT", None)  # glTF has tangents ignored where normals are made.
        influences = {key: match for key in record.attributes if (match := _INFLUENCE_NAME.fullmatch(key))}
        sets = (len(influences) + 1) // 2 if skinned else 0
        if skinned:
            expected = {f"{kind}_{number}" for kind in _INFLUENCES for number in range(sets)}
            if set(influences) != expected:
                message = f"{subject} has {', '.join(sorted(influences))} but no {min(expected - set(influences))}"
                refusal = Refusal("MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH", f"{pointer}/attributes", message, name=name)
                sets = min(int(key.partition("_")[2]) for key in expected - set(influences))
                if not sets:
                    raise refusal
                self._findings.append(mendable(refusal.finding, f"the sets from {sets} on are left out"))
            rules |= {key: _INFLUENCES[match[1]] for key, match in influences.items() if int(match[2]) < sets}
            if not sets:
                message = f"{subject} is under a skin but has no joints or weights, so it follows its node rigidly"
                hint = "Give the mesh weights, or remove its armature modifier."
                self._findings.append(warning("NODE_SKIN_WITH_NON_SKINNED_MESH", pointer, message, hint, name=name))
        elif influences:
            message = f"{subject} has joints and weights but no node gives it a skin, so they are left out"
            hint = "If the mesh should deform, bind it to its armature."
            self._findings.append(warning("NODE_SKINNED_MESH_WITHOUT_SKIN", pointer, message, hint, name=name))
        dropped = [key for key in record.attributes if key not in rules and key not in influences]
        morphed = {key for deltas in record.targets for key in deltas if key not in _DELTAS or key not in rules}
        if dropped or morphed:
            listed = ", ".join([*dropped, *(f"{key} of its morph targets" for key in sorted(morphed))])
            hint = "An artifact holds one colour set and two UV sets, and morphs positions, normals and tangents."
            make, count = warning if morphed else info, len(dropped) + len(morphed)
            place = pointer + (pointer_to("attributes", dropped[0]) if dropped else "/targets")
            self._findings.append(
                make("ATTRIBUTE_LEFT_OUT", place, f"left out of {subject}: {listed}", hint, count=count, name=name)
            )
        return rules, sets
