"""Poses GLB files with Blender, as babylon.mjs does with Babylon.js. Runs in a Python that has `bpy`."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np


def animated():
    return [each for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data]


def posable():
    """(holder, attribute) for all that a clip can change."""
    things = [*bpy.data.objects, *(bone for each in bpy.data.objects if each.pose for bone in each.pose.bones)]
    transforms = [(each, name) for each in things for name in ("location", "rotation_quaternion", "scale")]
    return transforms + [(block, "value") for keys in bpy.data.shape_keys for block in keys.key_blocks]


def load(file):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=file, disable_bone_shape=True, loglevel=50)


def rest_values(file):
    """The importer starts the first clip, so the rest pose comes from a copy that has none."""
    data, still = Path(file).read_bytes(), Path(f"{file}.still.glb")
    still.write_bytes(data.replace(b'"animations"', b'"ANIMATIONS"', 1))
    load(str(still))
    return [np.array(getattr(holder, name)).tolist() for holder, name in posable()]


def play(clip_name, seconds):
    for each in animated():
        tracks = [track for track in each.animation_data.nla_tracks if track.name == clip_name]
        each.animation_data.action = tracks[0].strips[0].action if tracks else None
        if tracks:
            each.animation_data.action_slot = tracks[0].strips[0].action_slot
    frame = seconds * bpy.context.scene.render.fps
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def vertices():
    """In glTF's axes."""
    graph, clouds = bpy.context.evaluated_depsgraph_get(), [np.zeros((0, 3))]
    for each in bpy.context.view_layer.objects:
        if each.type == "MESH":
            posed = each.evaluated_get(graph)
            local, world = np.empty(3 * len(posed.data.vertices), np.float32), np.array(posed.matrix_world)
            posed.data.vertices.foreach_get("co", local)
            clouds.append(local.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3])
    return (np.concatenate(clouds)[:, [0, 2, 1]] * [1, 1, -1]).astype("<f4")


def main():
    for file, samples in json.load(sys.stdin):
        rest = rest_values(file)
        load(file)
        for number, (clip, seconds) in enumerate(samples):
            for (holder, name), value in zip(posable(), rest, strict=True):
                setattr(holder, name, value)
            play(None if clip is None else f"clip{clip}", seconds)
            vertices().tofile(f"{file}.{number}.f32")


if __name__ == "__main__":
    main()
