"""Identities, profile limits and the numeric thresholds of the rules. Imports nothing heavy."""

from typing import NamedTuple

COMPILER_NAME = "glb-compiler.6"
SOURCE_SUFFIXES = (".glb", ".gltf", ".vrm")

MIB = 1 << 20
INFLUENCES = 4  # Lanes of a vertex, each a joint and its weight. RIG_INFLUENCES in C.


class Profile(NamedTuple):
    name: str
    skin_joints: int
    skins: int
    model_joints: int
    palette_matrices: int  # In a scene, counted for each drawn primitive.
    gpu_bytes: int
    any_orientation: bool  # Whether singular, mixed and changing palette entries are allowed.


PORTABLE = Profile("portable", 64, 16, 256, 4_096, 32 * MIB, any_orientation=False)
WIDE = Profile("wide", 1_024, 256, 16_384, 65_536, 1_024 * MIB, any_orientation=True)
PROFILES = {profile.name: profile for profile in (PORTABLE, WIDE)}


class Format(NamedTuple):
    name: str
    number: int
    profile: Profile


RIGID_FORMAT = Format("glb-rigid.1", 5, PORTABLE)
SKINNED_FORMAT = Format("glb-skinned.1", 6, PORTABLE)
WIDE_FORMAT = Format("glb-wide.1", 7, WIDE)
FORMATS = (RIGID_FORMAT, SKINNED_FORMAT, WIDE_FORMAT)

# Thresholds of the skin rules.
MAX_MAGNITUDE = 1e6  # Positions and matrix entries.
SINGULAR_RATIO = 1e-12  # Singular: abs(det) is at most this times the longest column cubed.
AFFINE_SLACK = 1e-6  # Distance of an inverse bind's last row from 0 0 0 1.
AFFINE_NOISE = 1e-3  # Up to this distance, --fit takes that for rounding.
WEIGHT_SUM_SLACK = 1e-3
BYTE_WEIGHT_SUM_SLACK = 2 / 255

# Resource limits, which bound every allocation that a file can ask for.
MAX_SOURCE_BYTES = 2_048 * MIB  # One source or external file, and one artifact.
MAX_DECODED_BYTES = 1_024 * MIB  # A source's arrays once decoded, and an artifact's sections.
MAX_JSON_BYTES = 16 * MIB  # An artifact's metadata.
MAX_JSON_DEPTH = 64  # Within extras and materials.
MAX_NODES = 200_000
MAX_DRAWS = 200_000
MAX_DRAWN_VERTICES = 50_000_000  # Summed over draws, so instancing cannot multiply a mesh without bound.
MAX_DRAWN_TRIANGLES = 100_000_000
MAX_DRAWN_MORPH_DELTAS = 500_000_000
MAX_KEYS = 50_000_000
MAX_MORPH_TARGETS = 4_096  # In one mesh.
MAX_LEVELS = 8  # Of detail, besides the mesh itself.
MAX_IMAGE_PIXELS = 16_384 * 16_384

# Logical GPU bytes, as the census and the renderer's catalog both count them.
VERTEX_BYTES = 32 + 16  # Position, normal and UV, then the tangent.
INDEX_BYTES = 4
INFLUENCE_BYTES = 32  # Four uint32 joints and four float32 weights.
EXTRA_VERTEX_BYTES = 24  # Colour and the second UV set.
INSTANCE_BYTES = 112
MATERIAL_BYTES = 256
PALETTE_MATRIX_BYTES = 64
