"""One row for each option that shapes an artifact. Flags, rigc.toml, jobs, their schemas and the docs come from it.

Every command loads this before it can print its help, so it imports next to nothing. That is why the Python type and
the default of an option stand apart, as its field of `options.CompileOptions`.
"""

from typing import NamedTuple

from ..formats.limits import MAX_LEVELS, PROFILES
from . import option_kinds as kinds


class Option(NamedTuple):
    name: str  # The field of CompileOptions, and the key in rigc.toml, jobs and manifests.
    kind: kinds.Kind
    subject: str  # What a message calls it.
    example: str  # A value in TOML.
    help: str
    is_edit: bool = False  # It makes the model differ from its source in a way that the verifier must repeat.

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


class FileOption(NamedTuple):
    """Names further glTF files for a compile to read. Jobs and manifests have their hashes, beside the options."""

    name: str  # The key in rigc.toml, and the field of `FurtherFiles`, jobs and manifests.
    example: str
    help: str

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


class FurtherFiles(NamedTuple):
    """The paths that the rows of FILE_OPTIONS give for one source."""

    clips: tuple[str, ...] = ()
    add_clips: tuple[str, ...] = ()


FILE_OPTIONS = (
    FileOption(
        "clips",
        '"models/moves.glb"',
        "Measure errors on this file's clips too. If it is a source, it is rounded for this one.",
    ),
    FileOption("add_clips", '"moves/dance.glb"', "Append this file's clips, retargeted to the model."),
)

OPTIONS = (
    Option("fit", kinds.Switch(), "repairing", "true", "Repair what breaks a skin rule, and say what changed."),
    Option(
        "profile",
        kinds.Choice(*PROFILES),
        "the profile",
        '"wide"',
        "The limits for skins: 64 joints if portable, the default, and 1,024 if wide.",
    ),
    Option(
        "tolerance",
        kinds.Distance(instead_of_zero="leave it out for an exact artifact"),
        "the tolerance",
        '"0.5mm"',
        "Compress, moving no vertex further than this: 0.5mm, 0.05% or none.",
    ),
    Option("unit_scale", kinds.Factor(), "the unit scale", "0.01", "Metres per source unit."),
    Option("collision", kinds.Switch(), "collision", "true", "Store collision triangles."),
    Option("scene", kinds.IndexOrName(), "the scene", "0", "The scene to take, instead of the file's choice."),
    Option(
        "max_repair_error",
        kinds.Distance(),
        "the limit on repairs",
        '"2mm"',
        "Refuse a repair that moves a vertex further than this.",
    ),
    Option(
        "max_texture",
        kinds.Count("pixels"),
        "the largest texture side",
        "2048",
        "Downsize images to this many pixels along the longest side.",
    ),
    Option(
        "external_images", kinds.Switch(), "external images", "true", "Store each image once, beside the artifacts."
    ),
    Option(
        "textures",
        kinds.Choice("keep", "webp", "ktx2"),
        "the texture format",
        '"webp"',
        "Encode images in the fewest bytes that reach the texture quality. The default keeps their files.",
    ),
    Option(
        "texture_quality",
        kinds.Score(1, 99, "lossless"),
        "the texture quality",
        "85",
        "The SSIMULACRA 2 score that encoded images must reach: 75 by default, or lossless.",
    ),
    Option(
        "joint_map",
        kinds.Names(),
        "the joint map",
        '{ "Bone.007" = "LeftArm" }',
        "For --add-clips: a joint of the model, and the file's joint that it follows.",
        is_edit=True,
    ),
    Option(
        "cut_clips",
        kinds.Cuts(),
        "the cuts",
        '[{ name = "Walk", take = "Take 001", start = 1.5, end = 2.5 }]',
        "Cut a take into named clips, by seconds.",
        is_edit=True,
    ),
    Option(
        "rename_clips",
        kinds.Names(),
        "the clips to rename",
        '{ "mixamo.com" = "Walk" }',
        "Give the clip of the first name the second.",
        is_edit=True,
    ),
    Option(
        "keep_clips",
        kinds.Globs(),
        "the clips to keep",
        '["Idle", "Walk*"]',
        "Keep only the clips whose names match.",
        is_edit=True,
    ),
    Option(
        "drop_clips",
        kinds.Globs(),
        "the clips to drop",
        '["Death*", "T-Pose"]',
        "Leave out the clips whose names match.",
        is_edit=True,
    ),
    Option(
        "in_place",
        kinds.Globs(),
        "the clips to keep in place",
        '["Walk*", "Run*"]',
        "Take the horizontal travel out of these clips, and keep it as root motion.",
        is_edit=True,
    ),
    Option(
        "in_place_turn",
        kinds.Globs(),
        "the clips to keep from turning",
        '"Turn*"',
        "As --in-place, and take out the turn too.",
        is_edit=True,
    ),
    Option(
        "only_clips",
        kinds.Switch(),
        "keeping only clips",
        "true",
        "Make a library: leave out the meshes and images, on which the tolerance is still measured.",
        is_edit=True,
    ),
    Option(
        "keep_nodes",
        kinds.Globs(),
        "the nodes to keep",
        '["socket.*", "*Sword"]',
        "Spare the nodes whose names match, and their meshes, from pruning and merging.",
        is_edit=True,
    ),
    Option(
        "prune",
        kinds.Switch(),
        "pruning",
        "true",
        "Leave out unread attributes, empty morph targets, equal materials and tracks that never leave the rest pose.",
        is_edit=True,
    ),
    Option(
        "merge_draws",
        kinds.Switch(),
        "merging draws",
        "true",
        "Make one draw of the primitives with one material and skin, and of the rigid parts under its joints.",
        is_edit=True,
    ),
    Option(
        "prune_nodes",
        kinds.Switch(),
        "pruning nodes",
        "true",
        "Leave out the nodes that move nothing, but for those of --keep-nodes and required_joints.",
        is_edit=True,
    ),
    Option(
        "simplify",
        kinds.Distance(instead_of_zero="leave it out for the whole mesh"),
        "the distance to simplify by",
        '"1mm"',
        "Remove triangles while the surface stays within this distance in every test pose: 1mm, 0.1% or none.",
        is_edit=True,
    ),
    Option(
        "max_triangles",
        kinds.Count("triangles"),
        "the most triangles",
        "5000",
        "Simplify until the model draws at most this many triangles, and report how far its surface moved.",
        is_edit=True,
    ),
    Option(
        "lods",
        kinds.Distances(MAX_LEVELS),
        "the levels of detail",
        '["0.2%", "0.5%", "2%"]',
        "Add a level of detail within each of these distances: 0.2%,0.5%,2% or none.",
    ),
    Option(
        "glb",
        kinds.Choice("plain", "meshopt", liftable=True),
        "the kind of GLB",
        '"meshopt"',
        "Write standard glTF beside each artifact: plain for any importer, meshopt for the smallest download.",
    ),
)
