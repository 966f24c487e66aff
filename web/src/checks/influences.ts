import { emptyBoxes } from "../arrays.js";
import { malformed, refuse } from "../errors.js";
import { INFLUENCES } from "../layout.js";
import type { Artifact } from "../model.js";

const WEIGHT_SLACK = 1e-5;

/** Checks joints, weights and influence bounds, and returns the most joints that one vertex follows. */
export function checkInfluences({ primitives, draws, skins }: Artifact): number {
  const skinsOf = primitives.map(() => new Set<number>());
  for (const { primitive, skin } of draws) if (skin >= 0) skinsOf[primitive].add(skin);
  const bounds = skins.map((skin) => emptyBoxes(skin.joint_count));
  let most = 0;
  for (const [index, { positions, joints, weights }] of primitives.entries()) {
    const drawnBy = [...skinsOf[index]];
    if (!joints || !weights) {
      if (drawnBy.length) refuse("NODE_SKIN_WITH_NON_SKINNED_MESH", `primitive ${index} has a skin but no weights`);
      continue;
    }
    if (!drawnBy.length) refuse("NODE_SKIN_WITH_NON_SKINNED_MESH", `primitive ${index} has weights but no skin`);
    for (const skin of drawnBy) most = Math.max(most, checkLanes(joints, weights, positions, bounds[skin]));
  }
  const drawn = new Set(draws.map((draw) => draw.skin));
  for (const [index, skin] of skins.entries()) {
    if (!drawn.has(index)) malformed(`skin ${index} is not drawn`);
    if (skin.influenceBounds.some((value, at) => value !== bounds[index][at])) {
      refuse("ARTIFACT_BOUNDS", `the influence bounds of skin ${index} are not those of its vertices`);
    }
  }
  return most;
}

/** Also widens each joint's box to hold the vertices that follow it. */
function checkLanes(joints: Uint16Array, weights: Float32Array, positions: Float32Array, boxes: Float64Array): number {
  const jointCount = boxes.length / 6;
  const lastUser = new Int32Array(jointCount).fill(-1);
  let most = 0;
  for (let first = 0, at = 0; first < joints.length; first += INFLUENCES, at += 3) {
    let total = 0;
    let weighted = 0;
    for (let lane = first; lane < first + INFLUENCES; lane++) {
      const joint = joints[lane];
      const weight = weights[lane];
      if (weight < 0) refuse("ACCESSOR_WEIGHTS_NEGATIVE", "a weight is negative");
      if (joint >= jointCount) refuse("ACCESSOR_JOINTS_INDEX_OOB", `joint ${joint} is outside a skin of ${jointCount}`);
      if (weight === 0) {
        if (joint !== 0) refuse("ACCESSOR_JOINTS_INDEX_OOB", "a lane without weight names a joint");
        continue;
      }
      if (lastUser[joint] === first) refuse("ACCESSOR_JOINTS_INDEX_DUPLICATE", "a vertex weighs a joint twice");
      lastUser[joint] = first;
      total += weight;
      weighted++;
      for (let axis = 0, low = joint * 6; axis < 3; axis++, low++) {
        const value = positions[at + axis];
        if (value < boxes[low]) boxes[low] = value;
        if (value > boxes[low + 3]) boxes[low + 3] = value;
      }
    }
    if (Math.abs(total - 1) > WEIGHT_SLACK) refuse("ACCESSOR_WEIGHTS_NON_NORMALIZED", `weights sum to ${total}`);
    if (weighted > most) most = weighted;
  }
  return most;
}
