// The rest pose, and what is stored of it: bounds and collision triangles.

import { boxAround, cutter, emptyBoxes, largest } from "../arrays.js";
import { refuse } from "../errors.js";
import type { Hierarchy } from "../hierarchy.js";
import { determinant, isSingular, type Matrix, paletteOf, restWorlds } from "../matrices.js";
import type { Artifact, Primitive, Skin } from "../model.js";
import { checkMagnitude } from "./numbers.js";

const REST_SLACK = 4e-6; // As a share of the terms that make a coordinate.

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
    magnitude = Math.max(magnitude, largestTerms(skin < 0 ? [worlds[node]] : weighted[skin], points));
    if (skin < 0) move(points, [worlds[node]], null, null);
    else move(points, palettes[skin], primitive.joints, primitive.weights);
    boxAround(points, box);
    if (nextVertices) collisionError = Math.max(collisionError, distance(points, nextVertices(points.length)));
  }
  if (!draws.length) {
    const placed = worlds.filter((_, id) => hierarchy.inScene(id));
    const origins = placed.flatMap((world) => [world[3], world[7], world[11]]);
    boxAround(Float64Array.from(origins.length ? origins : [0, 0, 0]), box);
    magnitude = largest(placed, (world) => Math.max(1, ...Array.from(world, Math.abs)));
  }

  const slack = REST_SLACK * magnitude;
  if (!(distance(box, artifact.bounds) <= slack)) refuse("ARTIFACT_BOUNDS", "the rest bounds are not the model's");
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

function largestTerms(matrices: Matrix[], points: Float64Array): number {
  const box = boxAround(points);
  const [x, y, z] = [0, 1, 2].map((axis) => Math.max(-box[axis], box[axis + 3]));
  let most = 0;
  for (const m of matrices) {
    for (let row = 0; row < 12; row += 4) {
      const terms = Math.abs(m[row]) * x + Math.abs(m[row + 1]) * y + Math.abs(m[row + 2]) * z + Math.abs(m[row + 3]);
      most = Math.max(most, terms);
    }
  }
  return most;
}

/** Skins the points in place. Without joints and weights, all of them follow the first matrix. */
function move(points: Float64Array, palette: Matrix[], joints: Uint16Array | null, weights: Float32Array | null): void {
  const lanes = weights ? 4 : 1;
  for (let at = 0, lane = 0; at < points.length; at += 3) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    points[at] = points[at + 1] = points[at + 2] = 0;
    for (const end = lane + lanes; lane < end; lane++) {
      const weight = weights ? weights[lane] : 1;
      if (weight === 0) continue;
      const m = palette[joints ? joints[lane] : 0];
      points[at] += weight * (m[0] * x + m[1] * y + m[2] * z + m[3]);
      points[at + 1] += weight * (m[4] * x + m[5] * y + m[6] * z + m[7]);
      points[at + 2] += weight * (m[8] * x + m[9] * y + m[10] * z + m[11]);
    }
  }
}

/** The largest difference, or NaN if any is. */
function distance(found: Float64Array, stored: Float32Array): number {
  let most = 0;
  for (let at = 0; at < found.length; at++) most = Math.max(most, Math.abs(found[at] - stored[at]));
  return most;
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
