// The smallest types for a primitive's vertex arrays. docs/web.md gives the rules, and `engine_bytes` counts by them.

import { BufferAttribute, InterleavedBuffer, InterleavedBufferAttribute } from "three";
import type { Artifact, Primitive } from "../model.js";

const BYTE = 0xff;
const SHORT = 0xffff;
const UV_GRID = 8192; // UVs on a finer grid are for textures on which 16 bits would show.
const LEAST_TOLERANCE = 2e-4; // Of the model's size. Under a tighter one, rounding the weights again would count.

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

export interface Packing {
  byteJoints: boolean;
  /** Whether values may be rounded to whole numbers of 8 or 16 bits. */
  rounded: boolean;
}

export function packingOf({ meta, bounds }: Artifact, compact: boolean): Packing {
  const size = Math.hypot(...[0, 1, 2].map((axis) => bounds[3 + axis] - bounds[axis]));
  const tolerance = meta.provenance.accuracy?.tolerance ?? 0;
  return {
    byteJoints: compact && meta.census.largest_skin <= BYTE + 1,
    rounded: compact && tolerance > 0 && tolerance >= LEAST_TOLERANCE * size,
  };
}

/** By their names in three.js. An array that keeps its type is a view of the artifact's. */
export function buildAttributes(primitive: Primitive, { byteJoints, rounded }: Packing): [string, Attribute][] {
  const { joints, vertexCount } = primitive;
  const attribute = (values: Float32Array | null, pack?: (values: Float32Array) => Attribute | null) =>
    values && ((rounded && pack?.(values)) || new BufferAttribute(values, values.length / vertexCount));
  const attributes = {
    position: attribute(primitive.positions),
    normal: attribute(primitive.normals, packNormals),
    tangent: attribute(primitive.tangents, packTangents),
    uv: attribute(primitive.uv0, packUvs),
    uv1: attribute(primitive.uv1, packUvs),
    color: attribute(primitive.colors, packColors),
    skinIndex: joints && new BufferAttribute(byteJoints ? new Uint8Array(joints) : joints, 4),
    skinWeight: attribute(primitive.weights, packWeights),
  };
  return Object.entries(attributes).filter((entry): entry is [string, Attribute] => entry[1] !== null);
}

/** Padded to four bytes, as WebGPU needs. native/writer/normals.c allows for this very rounding. */
function packNormals(normals: Float32Array): Attribute {
  const bytes = new Int8Array((normals.length / 3) * 4);
  for (let from = 0, to = 0; from < normals.length; from += 3, to += 4) {
    for (let axis = 0; axis < 3; axis++) bytes[to + axis] = Math.round(normals[from + axis] * 127);
  }
  return new InterleavedBufferAttribute(new InterleavedBuffer(bytes, 4), 3, 0, true);
}

function packTangents(tangents: Float32Array): Attribute {
  return new BufferAttribute(scaled(new Int16Array(tangents.length), tangents, 0x7fff), 4, true);
}

function packUvs(uvs: Float32Array): Attribute | null {
  if (!areShares(uvs, UV_GRID, 0)) return null;
  const shorts = new Uint16Array(uvs.length);
  // Upwards, so that a UV on the edge between two texels stays in the one that it was in.
  for (let at = 0; at < uvs.length; at++) shorts[at] = Math.ceil(uvs[at] * SHORT);
  return new BufferAttribute(shorts, 2, true);
}

function packColors(colors: Float32Array): Attribute | null {
  if (areShares(colors, BYTE, 1e-3))
    return new BufferAttribute(scaled(new Uint8Array(colors.length), colors, BYTE), 4, true);
  if (!areShares(colors, 1, 1)) return null;
  return new BufferAttribute(scaled(new Uint16Array(colors.length), colors, SHORT), 4, true);
}

function packWeights(weights: Float32Array): Attribute {
  const whole = areShares(weights, BYTE, 1e-3) ? BYTE : SHORT;
  const shares = scaled(
    whole === BYTE ? new Uint8Array(weights.length) : new Uint16Array(weights.length),
    weights,
    whole,
  );
  // The largest takes up the rounding. With any other sum, a vertex would stray as the model left the origin.
  for (let first = 0; first < shares.length; first += 4) {
    let largest = first;
    for (let lane = first + 1; lane < first + 4; lane++) if (shares[lane] > shares[largest]) largest = lane;
    shares[largest] += whole - shares[first] - shares[first + 1] - shares[first + 2] - shares[first + 3];
  }
  return new BufferAttribute(shares, 4, true);
}

/** Whether all are from 0 to 1, and within `slack` steps of a multiple of 1 / `steps`. */
function areShares(values: Float32Array, steps: number, slack: number): boolean {
  for (let at = 0; at < values.length; at++) {
    const count = values[at] * steps;
    if (count < 0 || count > steps || Math.abs(count - Math.round(count)) > slack) return false;
  }
  return true;
}

function scaled<T extends Int16Array | Uint8Array | Uint16Array>(target: T, values: Float32Array, whole: number): T {
  for (let at = 0; at < values.length; at++) target[at] = Math.round(values[at] * whole);
  return target;
}
