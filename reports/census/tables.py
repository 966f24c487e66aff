"""The tables of `rigc inspect`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...formats.results import AssetResult
from ...formats.text import counted
from ...formats.units import format_distance
from ..output.sizes import format_size
from ..output.summary import shown_name
from ..output.tables import Column, Row, Table, number, words
from .totals import FIGURES, Item, Repeat, figure, repeated_clips, repeated_textures, totals

if TYPE_CHECKING:
    from ...formats.records import ImageEncoding
    from .details import Box, Details, JointRow

_DEEPEST_INDENT = 32
_MOST_REPEATS = 10  # Rows, unless the table is wanted in full.
_BOX_COLUMNS = [number(f"{end}_{axis}") for end in ("min", "max") for axis in "xyz"]
_MAIN = ("vertices", "triangles", "skins", "joints", "palette_matrices", "draws", "clips", "textures")
_SPECIAL = (
    number("palette_matrices", "palette"),
    number("file_bytes", "file bytes", format_size),
    number("glb_bytes", "GLB bytes", format_size),
    number("gpu_bytes", "GPU bytes", format_size),
    number("engine_bytes", "engine bytes", format_size),
    number("texture_bytes", "texture bytes", format_size),
    number("measured_error", "error", format_distance),
)
COLUMNS: dict[str, Column] = {key: number(key) for key in FIGURES} | {column.key: column for column in _SPECIAL}

_SECTION_GROUPS = {
    "names and materials": "META",
    "nodes": "NODE NTRS NWGT ROOT BNDS",
    "triangles": "PRIM DRAW INDX",
    "levels of detail": "LODS",
    "positions": "POSN",
    "normals and tangents": "NORM TANG",
    "UVs and colours": "UV_0 UV_1 COLR",
    "joints and weights": "JNTS WGTS",
    "morph targets": "MPOS MNRM MTAN",
    "skins": "JOIN IBMS IBOX",
    "clips": "TRAK TLEN TIME KTRA KROT KSCL KWGT",
    "root motion": "RMOT",
    "collision": "CVTX CIDX",
    "images": "IMGS",
}
HOLDS = {tag: group for group, tags in _SECTION_GROUPS.items() for tag in tags.split()}


def shown_figures(assets: Sequence[AssetResult], wanted: Sequence[str] = ()) -> list[str]:
    lossy = any(asset.measured_error is not None for asset in assets)
    glb = ["glb_bytes"] if any(asset.glb_bytes for asset in assets) else []
    keys = [*_MAIN, "file_bytes", *glb, "gpu_bytes", *(["measured_error"] if lossy else []), *wanted]
    return [key for key in dict.fromkeys(keys) if key in COLUMNS]


def files_table(assets: Sequence[AssetResult], keys: Sequence[str]) -> Table:
    total = totals(assets)
    return Table(
        "files",
        "",
        [words("file"), *(COLUMNS[key] for key in keys)],
        [[asset.artifact or shown_name(asset), *(figure(asset, key) for key in keys)] for asset in assets],
        [f"total of {counted(len(assets), 'file')}", *(total[key] for key in keys)],
    )


def repeat_tables(items: Sequence[Item], *, in_full: bool) -> list[Table]:
    tables = [
        _repeat_table("texture", repeated_textures(items), "--external-images stores each once", in_full),
        _repeat_table("clip", repeated_clips(items), "a file of clips can serve every model with that rig", in_full),
    ]
    return tables if in_full else list(map(_shortened, tables))


def detail_tables(asset: AssetResult, details: "Details", format_name: str) -> list[Table]:
    """Lines that draw a tree need a fixed-width font; in other formats than text, a column names each parent."""
    return [
        Table("summary", asset.artifact or shown_name(asset), _FACTS, _facts(asset, details), headed=False),
        _levels(details),
        _joints(details, as_tree=format_name == "text"),
        _influences(details),
        _clips(details, box_as_numbers=format_name == "csv"),
        _materials(details),
        _textures(details),
        _sections(asset, details),
    ]


def accuracy_text(details: "Details") -> str:
    accuracy = details.accuracy
    if accuracy is None:
        return "the vertices that are left are exact" if details.full_triangles else "exact"
    place = "at rest or in a probe pose"
    if accuracy.clip is not None:
        place = f"in clip {details.clips[accuracy.clip].name or accuracy.clip!r} at {accuracy.seconds:.3g} s"
    return f"{format_distance(accuracy.measured)} {place}; the tolerance is {format_distance(accuracy.tolerance)}"


_FACTS = (words("fact"), words("value"))


def _facts(asset: AssetResult, details: "Details") -> list[tuple[str, str]]:
    def shown(key: str) -> str:
        return COLUMNS[key].text(figure(asset, key))

    def with_drawn(key: str) -> str:
        drawn = shown(f"drawn_{key}")
        return shown(key) if drawn == shown(key) else f"{shown(key)} ({drawn} drawn)"

    repairs = [r.code + (f" ({format_distance(r.distance)})" if r.distance else "") for r in details.repairs]
    facts = {
        "source": asset.source if asset.artifact else None,
        "format": details.format,
        "content id": asset.content_id,
        "rest bounds": f"{_box(details.rest_bounds)}; size {format_distance(details.size)}",
        "unit scale": f"{details.unit_scale:g}" if details.unit_scale != 1 else None,
        "vertices": with_drawn("vertices"),
        "triangles": with_drawn("triangles"),
        **{key.replace("_", " "): shown(key) for key in _MAIN[2:]},
        **{key.replace("_", " "): shown(key) for key in ("morph_targets", "collision_triangles") if figure(asset, key)},
        "file bytes": shown("file_bytes") + (", without its external images" if details.external_images else ""),
        **({"GLB bytes": shown("glb_bytes")} if asset.glb_bytes else {}),
        "GPU bytes": f"{shown('gpu_bytes')}, of which textures {shown('texture_bytes')}",
        "engine bytes": f"{shown('engine_bytes')}, uploaded by RigLoader",
        "simplified": _simplified_text(details),
        "measured error": accuracy_text(details),
        "repairs": ", ".join(repairs),
        "edits": "; ".join(map(str, details.edits)),
    }
    return [(fact, value) for fact, value in facts.items() if value]


def _joints(details: "Details", as_tree: bool) -> Table:
    unused = set(details.unused_joints)
    names: dict[int | None, str] = {joint.node: joint.name for joint in details.joints}
    rows = []
    for joint, branch in zip(details.joints, _branches(details.joints), strict=True):
        place = [branch + joint.name] if as_tree else [joint.name, names.get(joint.parent)]
        rows.append([*place, joint.node, joint.vertices, joint.clips, _joint_note(joint, joint.name in unused)])
    columns = [words("joint")] if as_tree else [words("joint"), words("parent")]
    columns += [number("node", show=str), number("vertices"), number("clips"), words("note", "")]
    return Table("joints", f"Joints: {len(rows):,}, of which {len(details.unused_joints):,} unused", columns, rows)


def _joint_note(joint: "JointRow", unused: bool) -> str:
    held = f"holds {counted(joint.meshes, 'rigid primitive')}" if joint.meshes else ""
    return ", ".join(filter(None, ["unused" if unused and not joint.vertices else "", held]))


def _branches(joints: "Sequence[JointRow]") -> list[str]:
    last_child = {joint.parent: joint.node for joint in joints}
    stems: dict[int | None, str] = {}
    branches = []
    for joint in joints:
        stem, last = stems.get(joint.parent, ""), last_child[joint.parent] == joint.node
        branches.append(stem + ("└ " if last else "├ ") if joint.depth else "")
        stems[joint.node] = stem + ("  " if last else "│ ") if 0 < joint.depth < _DEEPEST_INDENT else stem
    return branches


def _simplified_text(details: "Details") -> str | None:
    if not details.full_triangles:
        return None
    return (
        f"from {details.full_triangles:,} triangles, moving the surface by {format_distance(details.levels[0].error)}"
    )


def _levels(details: "Details") -> Table:
    full = details.full_triangles or (details.levels[0].triangles if details.levels else 0)
    columns = [number("level", show=str), number("triangles"), number("share", "of full", "{:.1%}".format)]
    columns += [
        number("vertices"),
        number("error", show=format_distance),
        number("relative", "of size", "{:.2%}".format),
    ]
    rows = [
        [index, each.triangles, each.triangles / full, each.vertices, each.error, each.error / (details.size or 1)]
        for index, each in enumerate(details.levels)
    ]
    return Table("levels", "Levels of detail", columns, rows)


def _influences(details: "Details") -> Table:
    whole = sum(details.influences)
    rows = [[lanes or "rigid", count, count / whole] for lanes, count in enumerate(details.influences) if count]
    columns = [words("joints"), number("vertices"), number("share", show="{:.1%}".format)]
    return Table("influences", "Influences per vertex", columns, rows if any(details.influences[1:]) else [])


def _clips(details: "Details", box_as_numbers: bool) -> Table:
    columns = [number("index", "#", str), words("clip"), number("duration", show="{:.2f} s".format)]
    columns += [number("tracks"), number("keys"), *(_BOX_COLUMNS if box_as_numbers else [words("bounds")])]
    columns += [number("travel", show=format_distance), number("speed", show="{:.2f} m/s".format)]
    columns += [number("seam_gap", "seam gap", format_distance)]
    rows = []
    for index, clip in enumerate(details.clips):
        box: Row = [_box(clip.bounds) if clip.bounds else "unbounded"]
        if box_as_numbers:
            box = [*clip.bounds[0], *clip.bounds[1]] if clip.bounds else [None] * len(_BOX_COLUMNS)
        rows.append(
            [index, clip.name, clip.duration, clip.tracks, clip.keys, *box, clip.travel, clip.speed, clip.seam_gap]
        )
    return Table("clips", "Clips", columns, rows)


def _materials(details: "Details") -> Table:
    columns = [number("index", "#", str), words("material"), words("alpha"), number("sides"), number("draws")]
    rows = []
    for index, m in enumerate(details.materials):
        maps = ", ".join([*(f"{slot} #{image}" for slot, image in m.textures.items()), *m.extensions])
        rows.append([index, m.name, m.alpha_mode.lower(), 1 + m.double_sided, m.draws, maps])
    return Table("materials", "Materials", [*columns, words("textures", "textures and extensions")], rows)


def _textures(details: "Details") -> Table:
    def slots(image: int) -> str:
        return ", ".join(sorted({slot for m in details.materials for slot in m.textures if m.textures[slot] == image}))

    columns = [number("index", "#", str), words("texture"), words("type"), number("width"), number("height")]
    rows = [
        [index, t.name, t.mime_type.removeprefix("image/"), t.width, t.height, t.file_bytes, t.gpu_bytes, slots(index)]
        for index, t in enumerate(details.textures)
    ]
    columns += [COLUMNS["file_bytes"], COLUMNS["gpu_bytes"], words("slots")]
    if any(t.encoding for t in details.textures):
        columns += [number("source_bytes", show=format_size), words("codec"), words("measured")]
        for row, t in zip(rows, details.textures, strict=True):
            row += (
                [t.encoding.source_bytes, t.encoding.codec, _measured(t.encoding)]
                if t.encoding
                else [t.file_bytes, "", ""]
            )
    return Table("textures", "Textures", columns, rows)


def _measured(encoding: "ImageEncoding") -> str:
    figures = {"score {:.1f}": encoding.score, "{:.2f}°": encoding.degrees, "{:.2f} levels": encoding.levels}
    return ", ".join(form.format(figure) for form, figure in figures.items() if figure is not None)


def _sections(asset: AssetResult, details: "Details") -> Table:
    whole = asset.file_bytes or 1
    sections = sorted(details.sections, key=lambda section: -section.stored_bytes)
    rows = [[s.tag, HOLDS.get(s.tag), s.stored_bytes, s.stored_bytes / whole, s.decoded_bytes] for s in sections]
    rest = whole - sum(section.stored_bytes for section in sections)
    columns = [words("section"), words("holds"), number("stored_bytes", "stored", format_size)]
    columns += [number("share", show="{:.1%}".format), number("decoded_bytes", "decoded", format_size)]
    total = ["total", None, whole, 1, sum(section.decoded_bytes for section in sections)]
    return Table("sections", "Bytes by section", columns, [*rows, [None, "header", rest, rest / whole, None]], total)


def _repeat_table(kind: str, repeats: Sequence[Repeat], advice: str, in_full: bool) -> Table:
    spare = sum(repeat.spare_bytes for repeat in repeats)
    columns = [words(kind), number("files"), number("bytes", "each", format_size)]
    columns += [number("spare_bytes", "spare", format_size), words("in")]
    joined = ", ".join if in_full else _some
    rows = [[joined(r.names), len(r.files), r.bytes, r.spare_bytes, joined(r.files)] for r in repeats]
    title = f"Repeated {kind}s: {format_size(spare)} spare; {advice}" if spare else f"Shared {kind}s"
    return Table(f"repeated-{kind}s", title, columns, rows)


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_REPEATS:
        return table
    rest = f"and {len(table.rows) - _MOST_REPEATS:,} more: --table {table.key}"
    return table._replace(rows=[*table.rows[:_MOST_REPEATS], [*[None] * (len(table.columns) - 1), rest]])


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:2]) + (f" and {len(names) - 2:,} more" if names[2:] else "")


def _box(box: "Box") -> str:
    """Three or four digits of the box's extent, so that a model in any unit reads alike."""
    extent = max(high - low for low, high in zip(*box, strict=True))
    places = 1 if extent >= 50 else 2 if extent >= 0.5 else 4
    low, high = (", ".join(f"{value:z.{places}f}" for value in corner) for corner in box)
    return f"({low}) to ({high}) m"
