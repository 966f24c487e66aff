// The rest pose, and what is stored of it: bounds and collision triangles.

import { boxAround, cutter, emptyBoxes, largest } from "../arrays.js";
import { refuse } from "../errors.js";
import type { Hierarchy } from "../hierarchy.js";
import { INFLUENCES } from "../layout.js";
import { determinant, isSingular, type Matrix, paletteOf, restWorlds } from "../matrices.js";
import type { Artifact, Primitive, Skin } from "../model.js";
import { checkMagnitude } from "./numbers.js";

const REST_SLACK = 4e-6; // As a share of the terms that make a coordinate.
const [RIGID_JOINTS, RIGID_WEIGHTS] = [Uint16Array.of(0), Float32Array.of(1)];

export function checkRestPose(artifact: Artifact, hierarchy: Hierarchy): void {
  const { nodes, primitives, draws, skins, collision } = artifact;
  const worlds = restWorlds(nodes, hierarchy);
  for (const world of worlds) checkMagnitude("a rest world matrix", world);
  const palettes = skins.map((skin) => paletteOf(skin, worlds));
  for (const entry of palettes.flat()) checkMagnitude("a rest palette entry", entry);
  const weighted = skins.map((skin, index) => palettes[index].filter((_, joint) => isWeighted(skin, joint)));
  if (artifact.format.profile === "portable") weighted.forEach(checkOrientation);

  const box = emptyBoxes();
  const nextVertices = collision && cutter(collision.vertices);
  let magnitude = 0;
  let collisionError = 0;
  for (const { node, primitive: index, skin } of draws) {
    const primitive = primitives[index];
    const points = morphed(primitive, nodes[node].morphWeights);
    const stored = nextVertices?.(points.length);
    const { extent, error } = place(
      points,
      skin < 0 ? [worlds[node]] : palettes[skin],
      skin < 0 ? null : primitive,
      box,
      stored,
    );
    magnitude = Math.max(magnitude, largestTerms(skin < 0 ? [worlds[node]] : weighted[skin], extent));
    collisionError = Math.max(collisionError, error);
  }
  if (!draws.length) {
    const placed = worlds.filter((_, id) => hierarchy.inScene(id));
    const origins = placed.flatMap((world) => [world[3], world[7], world[11]]);
    boxAround(Float64Array.from(origins.length ? origins : [0, 0, 0]), box);
    magnitude = largest(placed, (world) => Math.max(1, ...Array.from(world, Math.abs)));
  }

  const slack = REST_SLACK * magnitude;
  if (!box.every((value, at) => Math.abs(value - artifact.bounds[at]) <= slack))
    refuse("ARTIFACT_BOUNDS", "the rest bounds are not the model's");
  if (!(collisionError <= slack)) refuse("ARTIFACT_COLLISION", "the collision vertices are not the model's at rest");
  if (collision) {
    const mirrored = weighted.map((entries) => entries.every((entry) => determinant(entry) < 0));
    const flips = draws.map(({ node, skin }) => (skin < 0 ? determinant(worlds[node]) < 0 : mirrored[skin]));
    checkCollisionTriangles(collision.indices, artifact, flips);
  }
}

export function isWeighted(skin: Skin, joint: number): boolean {
  return skin.influenceBounds[joint * 6] !== Infinity;
}

function checkOrientation(entries: Matrix[], skin: number): void {
  if (entries.some(isSingular)) refuse("POSE_SINGULAR", `skin ${skin} has a singular palette entry at rest`);
  if (new Set(entries.map((entry) => determinant(entry) < 0)).size > 1) {
    refuse("SKIN_MIXED_ORIENTATION", `skin ${skin} is partly mirrored at rest`);
  }
}

function morphed({ positions, morphPositions }: Primitive, weights: Float32Array): Float64Array {
  const points = new Float64Array(positions);
  for (const [target, weight] of weights.entries()) {
    if (!morphPositions || weight === 0) continue;
    for (let at = 0; at < points.length; at++) points[at] += weight * morphPositions[target * points.length + at];
  }
  return points;
}

function largestTerms(matrices: Matrix[], [x, y, z]: number[]): number {
  let most = 0;
  for (const m of matrices) {
    for (let row = 0; row < 12; row += 4) {
      const terms = Math.abs(m[row]) * x + Math.abs(m[row + 1]) * y + Math.abs(m[row + 2]) * z + Math.abs(m[row + 3]);
      most = Math.max(most, terms);
    }
  }
  return most;
}

/**
 * Moves each point by its influences, or without them by the first matrix, and widens `box` to hold it. Returns the
 * largest absolute coordinates before the move, and the largest difference from `stored` after it. One loop does all
 * this, because on a first load every loop runs slowly until the engine has compiled it.
 */
function place(
  points: Float64Array,
  palette: Matrix[],
  influences: Primitive | null,
  box: Float64Array,
  stored?: Float32Array,
) {
  // The same steps for both kinds of mesh, or the engine would compile them again at the first of the other kind.
  const joints = influences?.joints ?? RIGID_JOINTS;
  const weights = influences?.weights ?? RIGID_WEIGHTS;
  const [lanes, stride] = influences ? [INFLUENCES, INFLUENCES] : [1, 0];
  let [lowX, lowY, lowZ, highX, highY, highZ] = box;
  let [farX, farY, farZ, error] = [0, 0, 0, 0];
  for (let at = 0, first = 0; at < points.length; at += 3, first += stride) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    let X = 0;
    let Y = 0;
    let Z = 0;
    for (let lane = first; lane < first + lanes; lane++) {
      const weight = weights[lane];
      if (weight === 0) continue;
      const m = palette[joints[lane]];
      X += weight * (m[0] * x + m[1] * y + m[2] * z + m[3]);
      Y += weight * (m[4] * x + m[5] * y + m[6] * z + m[7]);
      Z += weight * (m[8] * x + m[9] * y + m[10] * z + m[11]);
    }
    if (x > farX || x < -farX) farX = Math.abs(x);
    if (y > farY || y < -farY) farY = Math.abs(y);
    if (z > farZ || z < -farZ) farZ = Math.abs(z);
    if (X < lowX) lowX = X;
    if (Y < lowY) lowY = Y;
    if (Z < lowZ) lowZ = Z;
    if (X > highX) highX = X;
    if (Y > highY) highY = Y;
    if (Z > highZ) highZ = Z;
    if (stored)
      error = Math.max(error, Math.abs(X - stored[at]), Math.abs(Y - stored[at + 1]), Math.abs(Z - stored[at + 2]));
  }
  box.set([lowX, lowY, lowZ, highX, highY, highZ]);
  return { extent: [farX, farY, farZ], error };
}

function checkCollisionTriangles(stored: Uint32Array, { draws, primitives }: Artifact, flips: boolean[]): void {
  let at = 0;
  let firstVertex = 0;
  for (const [draw, { primitive }] of draws.entries()) {
    const { indices, vertexCount } = primitives[primitive];
    const turn = flips[draw] ? [0, 1, -1] : [0, 0, 0];
    for (let corner = 0; corner < indices.length; corner++) {
      if (stored[at++] !== firstVertex + indices[corner + turn[corner % 3]]) {
        refuse("ARTIFACT_COLLISION", `the collision triangles of draw ${draw} are not its own`);
      }
    }
    firstVertex += vertexCount;
  }
}
