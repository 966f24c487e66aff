// The content id covers what the codecs compute, so every expression keeps the order that docs/codecs.md gives it.
// Adding 0 before a value is stored turns -0 into 0.

import { demand, floatOf, type Stream } from "./numbers.js";

const STEPS = new Float64Array(512);
// Doubling is exact, where `**` need not be.
for (let code = 0; code < STEPS.length; code++)
  STEPS[code] = code < 4 ? (4 + code) / 0x1_0000_0000 / 0x1_0000_0000 : 2 * STEPS[code - 4];

export function step(code: number): number {
  demand(code >= 0 && code < STEPS.length, "a step code is out of range");
  return STEPS[code];
}

/** The number of bits in the whole part of `value`, but at most `most`. */
export function bits(value: number, most: number): number {
  return value >= 1 << most ? most : 32 - Math.clz32(value);
}

/** Applies `offsets` to the guess of `width` components at `at`, in place. */
export function correct(values: Float64Array, at: number, width: number, offsets: Float64Array): void {
  if (width !== 4) {
    for (let axis = 0; axis < width; axis++) values[at + axis] += offsets[axis];
    return;
  }
  const x = values[at];
  const y = values[at + 1];
  const z = values[at + 2];
  const w = values[at + 3] + 1e-30;
  const i = offsets[0];
  const j = offsets[1];
  const k = offsets[2];
  const r = (1 - (i * i + j * j + k * k)) * 0.5;
  const X = x * r + w * i + y * k - z * j;
  const Y = y * r + w * j + z * i - x * k;
  const Z = z * r + w * k + x * j - y * i;
  const W = w * r - x * i - y * j - z * k;
  const length = Math.sqrt(X * X + Y * Y + Z * Z + W * W);
  values[at] = X / length;
  values[at + 1] = Y / length;
  values[at + 2] = Z / length;
  values[at + 3] = W / length;
}

export function readDivisors(stream: Stream, count: number): Float64Array {
  return stream.sums(count).map((pattern) => {
    demand(pattern > 0 && pattern < 0x7f800000, "a divisor is not positive and finite");
    return floatOf(pattern);
  });
}

export interface Buckets {
  /** The items, sorted stably by key. */
  items: Int32Array;
  /** Where each key's items start, and last where they all end. */
  starts: Int32Array;
}

export function bucketStarts(keys: Int32Array, keyCount: number): Int32Array {
  const starts = new Int32Array(keyCount + 1);
  for (let item = 0; item < keys.length; item++) starts[keys[item] + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  return starts;
}

export function buckets(keys: Int32Array, keyCount: number): Buckets {
  const starts = bucketStarts(keys, keyCount);
  const next = starts.slice();
  const items = new Int32Array(keys.length);
  for (let item = 0; item < keys.length; item++) items[next[keys[item]]++] = item;
  return { items, starts };
}

/** `table[index]` for each of the indices. */
export function gather(table: Int32Array, indices: Int32Array): Int32Array {
  const found = new Int32Array(indices.length);
  for (let at = 0; at < indices.length; at++) found[at] = table[indices[at]];
  return found;
}
