"""How closely corpus characters follow the clips of gdquest_mannequiny.glb, and what --add-clips costs.

python -m benchmarks.retargeting
"""

import time

import numpy as np

import rigc

from .workloads import CORPUS

DONOR = "gdquest_mannequiny.glb"
SAMPLES = 41  # In each clip.
# Shoulder, elbow, wrist, hip, knee and ankle; the two sides; and the signs that turn the rig to face +Z.
RIGS = {
    DONOR: ("upperarm.{} lowerarm.{} hand.{} thigh.{} calf.{} foot.{}", "lr", 1),
    "mesh2motion_human_male.glb": ("upperarm_{} lowerarm_{} hand_{} thigh_{} calf_{} foot_{}", "lr", 1),
    "quaternius_Man_Adventurer.glb": ("UpperArm.{} LowerArm.{} Hand.{} UpperLeg.{} LowerLeg.{} Foot.{}", "LR", 1),
    "vrm0_robot.vrm": ("upper_arm.{} lower_arm.{} hand.{} upper_leg.{} lower_leg.{} foot.{}", "LR", (-1, 1, -1)),
}


def compiled(name, *donors):
    """A player, and the least CPU seconds of three compiles."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = rigc.compile_model(CORPUS / name, {"fit": True}, add_clips=[CORPUS / each for each in donors])
        seconds.append(time.process_time() - start)
    return rigc.ModelSkeletonPlayer.create(result.artifact), min(seconds)


def measured(name, player):
    """Over all clips: each limb's direction, and the lowest vertex as a share of the height in the bind pose."""
    pattern, sides, facing = RIGS[name]
    limbs, lowest = [], []
    for clip in player.clip_names:
        poses = player.sample_many(clip, np.linspace(0, player.duration(clip), SAMPLES))
        for side in sides:
            places = [poses.node_world(joint.format(side))[:, :3, 3] for joint in pattern.split()]
            limbs.append(np.diff(places, axis=0)[[0, 1, 3, 4]] * facing)
        lowest.append(poses.positions()[..., 1].min(axis=1))
    # The donor's nodes hold a frame of a clip, and its vertices stand upright.
    standing = player.model.geometry.positions if name == DONOR else player.sample().positions()
    return limbs / np.linalg.norm(limbs, axis=-1, keepdims=True), np.array(lowest) / np.ptp(standing[:, 1])


def main():
    their_limbs, their_lowest = measured(DONOR, compiled(DONOR)[0])
    print("| Character | Worst limb | Lowest point | Added CPU time |\n|---|---|---|---|")
    for name in list(RIGS)[1:]:
        (player, seconds), (_, alone) = compiled(name, DONOR), compiled(name)
        limbs, lowest = measured(name, player)
        degrees = np.degrees(np.arccos((limbs * their_limbs).sum(axis=-1).min()))
        print(f"| `{name}` | {degrees:.1f}° | {np.abs(lowest - their_lowest).max():.1%} | {seconds - alone:.2f} s |")


if __name__ == "__main__":
    main()
