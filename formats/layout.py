"""The constants of the .rig container, which docs/format.md describes."""

import struct
from enum import IntEnum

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
COMPACT_SECTIONS = {
    Codec.COLUMNS: ("NODE", "ROOT", "PRIM", "DRAW", "JOIN", "TLEN", "CIDX"),
    Codec.TRANSFORMS: ("NTRS",),
    Codec.MESH: ("INDX",),
    Codec.GRID: ("POSN", "TANG", "UV_0", "UV_1", "COLR"),
    Codec.NORMALS: ("NORM",),
    Codec.INFLUENCES: ("JNTS", "WGTS"),
    Codec.MORPHS: ("MPOS", "MNRM", "MTAN"),
    Codec.BINDS: ("IBMS",),
    Codec.BOXES: ("IBOX",),
    Codec.TRACKS: ("TRAK",),
    Codec.TIMES: ("TIME",),
    Codec.CURVES: KEY_SECTIONS,
}
MAX_STREAMS = 32
RADIXES = {1: 256, 2: 16, 3: 6, 4: 4, 8: 2}  # By the numbers that a byte holds. The highest digit is an escape.
WIDE_PACKING = 9
ESCAPE_BYTE = 192  # From this byte on, a wide number goes on in the next layer,
ESCAPE_BASE = 64  # which counts this many times as much.
ESCAPE_LAYERS = 7
MAX_STEP_CODE = 511
MAX_GRID_ROUNDS = 128
BIND_LEVELS = 64
FAR_SECONDS = 1e30
QUATERNION_NUDGE = 1e-30  # Gives a direction to a predicted quaternion that is zero.


class Row:
    def __init__(self, dtype: str, width: int) -> None:
        self.dtype, self.width = dtype, width
        self.size = int(dtype[-1]) * width  # Bytes.


# In the order in which sections are stored, decoded and hashed.
SECTIONS = {
    "META": Row("<u1", 1),
    "NODE": Row("<i4", 2),
    "NTRS": Row("<f4", 10),
    "NWGT": Row("<f4", 1),
    "ROOT": Row("<i4", 1),
    "PRIM": Row("<i4", 7),
    "DRAW": Row("<i4", 3),
    "INDX": Row("<u4", 3),
    "POSN": Row("<f4", 3),
    "NORM": Row("<f4", 3),
    "TANG": Row("<f4", 4),
    "UV_0": Row("<f4", 2),
    "UV_1": Row("<f4", 2),
    "COLR": Row("<f4", 4),
    "JNTS": Row("<u2", 4),
    "WGTS": Row("<f4", 4),
    "MPOS": Row("<f4", 3),
    "MNRM": Row("<f4", 3),
    "MTAN": Row("<f4", 3),
    "JOIN": Row("<i4", 1),
    "IBMS": Row("<f4", 12),
    "IBOX": Row("<f4", 6),
    "TRAK": Row("<i4", 4),
    "TLEN": Row("<i4", 1),
    "TIME": Row("<f4", 1),
    "KTRA": Row("<f4", 3),
    "KROT": Row("<f4", 4),
    "KSCL": Row("<f4", 3),
    "KWGT": Row("<f4", 1),
    "BNDS": Row("<f4", 3),
    "CVTX": Row("<f4", 3),
    "CIDX": Row("<u4", 3),
    "IMGS": Row("<u1", 1),
}

# How far stored values may be from their ideal.
UNIT_VECTOR_SLACK = 2e-3  # Squared length of a normal or tangent.
UNIT_ROTATION_SLACK = 1e-4  # Squared length of a quaternion.
STORED_WEIGHT_SLACK = 1e-5  # Sum of a vertex's weights.
REST_SLACK = 4e-6  # Rest bounds and collision, as a share of the magnitude of the terms that make a position.
