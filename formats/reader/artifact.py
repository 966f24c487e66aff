"""Reads an artifact, trusting nothing in it."""

import os
from pathlib import Path

import msgspec
import numpy as np

from ..background import in_background
from ..engine_bytes import engine_bytes
from ..errors import ArtifactError
from ..layout import IMAGE_FOLDER
from ..limits import MAX_SOURCE_BYTES
from ..model import Artifact, Collision, Draws, Model, Primitives, SectionInfo
from ..replacing import replace
from .checks.census import check_census
from .checks.clips import read_clips
from .checks.geometry import read_geometry
from .checks.levels import read_levels
from .checks.metadata import read_metadata
from .checks.nodes import read_nodes
from .checks.rest import check_rest_pose
from .checks.root_motion import check_root_motion
from .checks.skins import check_skin_limits, read_skins
from .checks.surfaces import read_surfaces
from .checks.tables import layout_of, read_tables
from .container import open_container
from .faults import require
from .sections import Sections


def read_artifact(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview, *, images: str | os.PathLike[str] | None = None
) -> Artifact:
    """Read and check a .rig file, or its bytes. Raises ArtifactError.

    External images are taken from the folder `images`, or else from the nearest `images` folder beside or above the
    file. Given only bytes, they are left without data.
    """
    folders = [] if images is None else [Path(images)]
    try:
        if isinstance(source, bytes | bytearray | memoryview):
            data = bytes(source)
        else:
            data = _read_file(Path(source))
            folders = folders or [folder / IMAGE_FOLDER for folder in Path(os.path.abspath(source)).parents]
        with np.errstate(all="ignore"):  # Hostile numbers are refused by the checks, not warned about.
            return _read(data, folders)
    except OSError as error:
        raise ArtifactError("ARTIFACT_UNREADABLE", f"cannot read {error.filename}: {error.strerror}") from None
    except MemoryError:
        raise ArtifactError("OUT_OF_MEMORY", "there is not enough memory to decode the artifact") from None


def _read_file(path: Path) -> bytes:
    size = path.stat().st_size
    require(path.is_file(), f"{path} is not a regular file", "ARTIFACT_UNREADABLE")
    require(
        size <= MAX_SOURCE_BYTES, f"the file has {size:,} bytes; the limit is {MAX_SOURCE_BYTES:,}", "RESOURCE_LIMIT"
    )
    return path.read_bytes()


def _read(data: bytes, image_folders: list[Path]) -> Artifact:
    container = open_container(data)
    sections = Sections(container)
    meta = read_metadata(sections)
    check_skin_limits(meta, container.format)
    nodes, hierarchy = read_nodes(sections, meta)
    primitives, draws = read_tables(sections, meta, nodes)
    layout = layout_of(meta, primitives, draws)
    geometry = read_geometry(sections, primitives, layout)
    if levels := read_levels(sections, meta.optional_sections, primitives):
        geometry = replace(geometry, levels=levels)
    model = Model(
        profile=container.format.profile,
        nodes=nodes,
        meshes=meta.meshes,
        geometry=geometry,
        draws=draws,
        skins=read_skins(sections, meta, hierarchy, geometry, layout),
        clips=read_clips(sections, meta, hierarchy.target_counts),
        rest_bounds=sections.take("BNDS", 2),
        collision=_read_collision(sections, primitives, draws),
        surfaces=read_surfaces(sections, meta, image_folders),
        provenance=meta.provenance,
        optional_sections=sections.take_optional(meta.optional_sections),
    )
    check_content_id = in_background(sections.check_content_id, geometry.positions.nbytes)
    try:
        check_rest_pose(model, hierarchy, layout)
    finally:
        check_content_id()  # A false id is the fault to name, since it explains any other.
    check_root_motion(model)
    check_census(model, layout, meta.census)
    listed = container.entries.items()
    return Artifact(
        format=container.format,
        content_id=container.content_id.hex(),
        model=model,
        census=msgspec.structs.replace(meta.census, engine_bytes=engine_bytes(model)),
        file_bytes=len(data),
        sections=tuple(SectionInfo(tag, entry.codec, len(entry.payload), entry.decoded_bytes) for tag, entry in listed),
        external_images=bool(meta.images) and "IMGS" not in sections,
    )


def _read_collision(sections: Sections, primitives: Primitives, draws: Draws) -> Collision | None:
    if "CVTX" not in sections:
        return None
    vertices = int(primitives.vertex_counts[draws.primitives].sum(dtype=np.int64))
    triangles = int(primitives.triangle_counts[draws.primitives].sum(dtype=np.int64))
    return Collision(sections.take("CVTX", vertices), sections.take("CIDX", triangles))
