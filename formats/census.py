"""The census record. docs/format.md defines each count."""

import msgspec


class Census(msgspec.Struct, frozen=True, omit_defaults=True):
    """The counts of what an artifact holds."""

    nodes: int
    meshes: int
    primitives: int
    draws: int
    vertices: int  # Stored once, however often they are drawn.
    triangles: int
    drawn_vertices: int
    drawn_triangles: int
    morph_targets: int
    skins: int
    joints: int  # Declared over all skins.
    largest_skin: int
    influences: int  # The most joints that one vertex follows.
    palette_matrices: int
    clips: int
    tracks: int
    keys: int
    materials: int
    textures: int  # Images, each counted once.
    largest_texture: int  # Pixels along the longest side.
    texture_bytes: int  # On the GPU: RGBA8 with mips.
    collision_triangles: int
    gpu_bytes: int
    # What RigLoader uploads. The reader counts it, and no artifact stores it. None in an earlier release's manifest.
    engine_bytes: int | None = None
