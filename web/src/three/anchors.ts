// Only its joints place a skinned mesh. But three.js also divides by the mesh's own world matrix, and takes the side
// that faces out from that matrix's determinant. So a mesh whose node collapses, or is mirrored where its joints
// are not, must hang somewhere else.

import { boxAround } from "../arrays.js";
import { isWeighted } from "../checks/rest.js";
import type { Hierarchy } from "../hierarchy.js";
import { determinant, inverseBind } from "../matrices.js";
import type { Artifact, Draw, Node } from "../model.js";

/** The node for a mesh to hang from, and whether the mesh must be mirrored to face outwards there. */
export interface Anchor {
  node: number;
  mirrored: boolean;
}

/** Returns a function that gives a draw's anchor, or null if its own node will do. */
export function findAnchors(artifact: Artifact, hierarchy: Hierarchy): (draw: Draw) => Anchor | null {
  const { nodes, skins } = artifact;
  const unsteady = unsteadyNodes(artifact);
  const mirroredAtRest = new Array<boolean>(nodes.length);
  const nearestUnsteady = new Int32Array(nodes.length);
  for (const id of hierarchy.order) {
    const { parent } = nodes[id];
    mirroredAtRest[id] = restVolume(nodes[id]) < 0 !== (mirroredAtRest[parent] ?? false);
    nearestUnsteady[id] = unsteady.has(id) ? id : (nearestUnsteady[parent] ?? -1);
  }

  const rigs = skins.map((skin) => {
    const weighted = [...skin.joints.keys()].filter((joint) => isWeighted(skin, joint));
    let top = skin.joints[weighted[0]];
    for (const joint of weighted) while (!hierarchy.isAtOrAbove(top, skin.joints[joint])) top = nodes[top].parent;
    const isMirrored = (joint: number) =>
      determinant(inverseBind(skin, joint)) < 0 !== mirroredAtRest[skin.joints[joint]];
    return { top, mirrored: weighted.every(isMirrored) };
  });

  return ({ node, skin }) => {
    if (skin < 0) return null;
    const { top, mirrored } = rigs[skin];
    if (nearestUnsteady[node] === nearestUnsteady[top] && mirroredAtRest[node] === mirrored) return null;
    return { node: top, mirrored: mirrored !== mirroredAtRest[top] };
  };
}

function restVolume({ transform }: Node): number {
  return transform[7] * transform[8] * transform[9];
}

/** The nodes whose scale is zero or changes sign, at rest or at some key. */
function unsteadyNodes({ nodes, clips, sections }: Artifact): Set<number> {
  const unsteady = new Set([...nodes.keys()].filter((id) => restVolume(nodes[id]) === 0));
  const [x, y, z] = boxAround(sections.KSCL);
  if (Math.min(x, y, z) > 0 && nodes.every((node) => restVolume(node) >= 0)) return unsteady; // No track need be read.
  for (const clip of clips) {
    for (const { node, path, interpolation, values } of clip.tracks) {
      if (path !== "scale") continue;
      const [first, stride] = interpolation === "CUBICSPLINE" ? [3, 9] : [0, 3];
      for (let at = first; at < values.length; at += stride) {
        if (values[at] * values[at + 1] * values[at + 2] * restVolume(nodes[node]) <= 0) unsteady.add(node);
      }
    }
  }
  return unsteady;
}
