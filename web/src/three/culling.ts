// three.js computes a mesh's bounding sphere once, so it culls a character whose clip carries it away from there.
// These meshes forget theirs whenever their matrices are updated, and make a new one from a few boxes.

import { Box3, Matrix4, Mesh, SkinnedMesh, Sphere, Vector3 } from "three";
import { boxAround, cutter } from "../arrays.js";
import type { Primitive, Skin } from "../model.js";

const ROUNDING = 1e-5; // The shader skins in float32. A share of the coordinates' size.

/** How far a primitive's vertices can go. Clones share it. */
export interface Reach {
  /** The vertices that follow each joint, before morphs. A rigid mesh has one box. */
  boxes: { joint: number; box: Box3 }[];
  /** The deltas of each morph target. */
  morphs: Box3[];
}

export function reachOf(primitive: Primitive, skin: Skin | undefined): Reach {
  const { positions, joints, weights, morphPositions, targetCount } = primitive;
  const boxOf = (corners: ArrayLike<number>) => new Box3().setFromArray(corners);
  const nextDeltas = cutter(morphPositions ?? positions);
  const morphs = Array.from({ length: targetCount }, () => boxOf(boxAround(nextDeltas(positions.length))));
  const whole = boxOf(boxAround(positions));
  if (!skin || !joints || !weights) return { boxes: [{ joint: -1, box: whole }], morphs };

  // A joint's influence bounds cover all the primitives of its skin, so they are cut down to this one.
  const followed = new Uint8Array(skin.joint_count);
  for (let lane = 0; lane < joints.length; lane++) if (weights[lane] > 0) followed[joints[lane]] = 1;
  const boxes = [...followed.keys()]
    .filter((joint) => followed[joint])
    .map((joint) => ({ joint, box: boxOf(skin.influenceBounds.subarray(joint * 6, joint * 6 + 6)).intersect(whole) }));
  return { boxes, morphs };
}

// Scratch values, so that a frame allocates nothing.
const shift = new Box3();
const part = new Box3();
const posed = new Box3();
const entry = new Matrix4();
const center = new Vector3();
const size = new Vector3();

function setMorphShift({ morphs }: Reach, influences: number[] | undefined): void {
  shift.min.setScalar(0);
  shift.max.setScalar(0);
  for (let target = 0; target < morphs.length; target++) {
    const weight = influences?.[target] ?? 0;
    const { min, max } = morphs[target];
    shift.min.addScaledVector(weight < 0 ? max : min, weight);
    shift.max.addScaledVector(weight < 0 ? min : max, weight);
  }
}

function morphedPart(box: Box3): Box3 {
  part.min.addVectors(box.min, shift.min);
  part.max.addVectors(box.max, shift.max);
  return part;
}

/** As Box3.applyMatrix4, without visiting eight corners. */
function moved(box: Box3, matrix: Matrix4): Box3 {
  const { x, y, z } = box.getSize(size);
  const m = matrix.elements;
  size.x = Math.abs(m[0]) * x + Math.abs(m[4]) * y + Math.abs(m[8]) * z;
  size.y = Math.abs(m[1]) * x + Math.abs(m[5]) * y + Math.abs(m[9]) * z;
  size.z = Math.abs(m[2]) * x + Math.abs(m[6]) * y + Math.abs(m[10]) * z;
  return box.setFromCenterAndSize(box.getCenter(center).applyMatrix4(matrix), size);
}

function sphereAround(box: Box3, sphere: Sphere): Sphere {
  box.getBoundingSphere(sphere);
  sphere.radius += ROUNDING * (sphere.radius + sphere.center.length());
  return sphere;
}

export class RigSkinnedMesh extends SkinnedMesh {
  reach: Reach = { boxes: [], morphs: [] };
  readonly #sphere = new Sphere();

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    // The bones may not be up to date yet. three.js asks for new bounds when it finds null.
    this.boundingSphere = null as never;
    this.boundingBox = null as never;
  }

  override updateWorldMatrix(...options: Parameters<SkinnedMesh["updateWorldMatrix"]>) {
    this.boundingBox = null as never;
    return super.updateWorldMatrix(...options);
  }

  /** `Box3.setFromObject` updates neither the bones nor `bindMatrixInverse`, and a stale one applies a move twice. */
  override computeBoundingBox(): void {
    for (const object of [...this.skeleton.bones, this]) object.updateWorldMatrix(true, false);
    this.updateMatrixWorld();
    super.computeBoundingBox();
  }

  override computeBoundingSphere(): void {
    const { bones, boneInverses } = this.skeleton;
    setMorphShift(this.reach, this.morphTargetInfluences);
    posed.makeEmpty();
    for (const { joint, box } of this.reach.boxes) {
      entry.multiplyMatrices(bones[joint].matrixWorld, boneInverses[joint]).multiply(this.bindMatrix);
      posed.union(moved(morphedPart(box), entry));
    }
    this.boundingSphere = sphereAround(posed, this.#sphere).applyMatrix4(this.bindMatrixInverse);
  }

  override copy(source: this, recursive?: boolean): this {
    this.reach = source.reach;
    return super.copy(source, recursive);
  }
}

/** A rigid mesh with morph targets. The geometry's own sphere allows for only one at a time, with a weight of 1. */
export class RigMorphMesh extends Mesh {
  reach: Reach = { boxes: [], morphs: [] };
  boundingSphere: Sphere | null = null;
  readonly #sphere = new Sphere();

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    this.boundingSphere = null;
  }

  computeBoundingSphere(): void {
    setMorphShift(this.reach, this.morphTargetInfluences);
    const box = morphedPart(this.reach.boxes[0].box);
    // three.js scales a sphere by the matrix's longest axis, which falls short where a stretched parent shears it.
    const longestAxis = this.matrixWorld.getMaxScaleOnAxis();
    const inWorld = moved(posed.copy(box), this.matrixWorld).getSize(size).length() / 2;
    this.boundingSphere = sphereAround(box, this.#sphere);
    if (longestAxis > 0) this.#sphere.radius = Math.max(this.#sphere.radius, ((1 + ROUNDING) * inWorld) / longestAxis);
  }

  override copy(source: this, recursive?: boolean): this {
    this.reach = source.reach;
    return super.copy(source, recursive);
  }
}
