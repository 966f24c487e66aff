"""The constants of the .rig container, which docs/format.md describes."""

import struct
from enum import IntEnum

from .limits import INFLUENCES

MAGIC = b"\x89RIG\r\n\x1a\n"  # The high bit and both line endings expose a transfer in text mode.
CHECKSUM = slice(8, 40)

# Magic, checksum, format name, format number, section count, file bytes, decoded bytes, content id.
HEADER = struct.Struct("<8s32s16sIIQQ32s")
# Tag, codec, flags, offset, stored bytes, decoded bytes.
ENTRY = struct.Struct("<4sHHIII")
ALIGNMENT = 4
MAX_SECTIONS = 256
REQUIRED = 1  # The flag that a reader must know the section.

IMAGE_FOLDER = "images"
IMAGE_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp", "image/ktx2": ".ktx2"}


class Codec(IntEnum):
    RAW = 0
    ZSTD = 1
    PLANES = 2  # Byte i of every row together, then zstd.
    # The compact codecs, which docs/codecs.md describes.
    COLUMNS = 3
    TRANSFORMS = 4
    MESH = 5
    GRID = 6
    NORMALS = 7
    INFLUENCES = 8
    MORPHS = 9
    BINDS = 10
    BOXES = 11
    TRACKS = 12
    TIMES = 13
    CURVES = 14


KEY_SECTIONS = ("KTRA", "KROT", "KSCL", "KWGT")  # In the order of TrackPath.
MAX_STEP_CODE = 511


class Row:
    def __init__(self, dtype: str, width: int, compact: Codec | None = None) -> None:
        self.dtype, self.width = dtype, width
        self.compact = compact  # The one compact codec that the section may use.
        self.size = int(dtype[-1]) * width  # Bytes.


# The required sections, in the order in which they are stored, decoded and hashed.
SECTIONS = {
    "META": Row("<u1", 1),
    "NODE": Row("<i4", 2, Codec.COLUMNS),
    "NTRS": Row("<f4", 10, Codec.TRANSFORMS),
    "NWGT": Row("<f4", 1),
    "ROOT": Row("<i4", 1, Codec.COLUMNS),
    "PRIM": Row("<i4", 7, Codec.COLUMNS),
    "DRAW": Row("<i4", 3, Codec.COLUMNS),
    "INDX": Row("<u4", 3, Codec.MESH),
    "POSN": Row("<f4", 3, Codec.GRID),
    "NORM": Row("<f4", 3, Codec.NORMALS),
    "TANG": Row("<f4", 4, Codec.GRID),
    "UV_0": Row("<f4", 2, Codec.GRID),
    "UV_1": Row("<f4", 2, Codec.GRID),
    "COLR": Row("<f4", 4, Codec.GRID),
    "JNTS": Row("<u2", INFLUENCES, Codec.INFLUENCES),
    "WGTS": Row("<f4", INFLUENCES, Codec.INFLUENCES),
    "MPOS": Row("<f4", 3, Codec.MORPHS),
    "MNRM": Row("<f4", 3, Codec.MORPHS),
    "MTAN": Row("<f4", 3, Codec.MORPHS),
    "JOIN": Row("<i4", 1, Codec.COLUMNS),
    "IBMS": Row("<f4", 12, Codec.BINDS),
    "IBOX": Row("<f4", 6, Codec.BOXES),
    "TRAK": Row("<i4", 4, Codec.TRACKS),
    "TLEN": Row("<i4", 1, Codec.COLUMNS),
    "TIME": Row("<f4", 1, Codec.TIMES),
    "KTRA": Row("<f4", 3, Codec.CURVES),
    "KROT": Row("<f4", 4, Codec.CURVES),
    "KSCL": Row("<f4", 3, Codec.CURVES),
    "KWGT": Row("<f4", 1, Codec.CURVES),
    "BNDS": Row("<f4", 3),
    "CVTX": Row("<f4", 3),
    "CIDX": Row("<u4", 3, Codec.COLUMNS),
    "IMGS": Row("<u1", 1),
}
COMPACT_CODECS = frozenset(row.compact for row in SECTIONS.values() if row.compact is not None)

LEVELS_TAG = "LODS"  # The optional section of the levels of detail. Its rows are words of four bytes.

# How far stored values may be from their ideal.
UNIT_VECTOR_SLACK = 2e-3  # Squared length of a normal or tangent.
UNIT_ROTATION_SLACK = 1e-4  # Squared length of a quaternion.
STORED_WEIGHT_SLACK = 1e-5  # Sum of a vertex's weights.
REST_SLACK = 4e-6  # Rest bounds and collision, as a share of the magnitude of the terms that make a position.
