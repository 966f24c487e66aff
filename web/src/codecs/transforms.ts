// TRANSFORMS and BINDS.

import type { Sections } from "../model.js";
import { correct, step } from "./arithmetic.js";
import { demand, type Stream } from "./numbers.js";

const MAX_LINKS = 64;

/** Where translation, rotation and scale lie in a row of NTRS. */
export const TRANSFORM_PARTS = [
  { offset: 0, identity: [0, 0, 0] },
  { offset: 3, identity: [0, 0, 0, 1] },
  { offset: 7, identity: [1, 1, 1] },
];

export function decodeTransforms(streams: Stream[], out: Float32Array): void {
  const value = new Float64Array(4);
  const offsets = new Float64Array(3);
  for (const [path, { offset, identity }] of TRANSFORM_PARTS.entries()) {
    for (const [node, code] of streams[0].sums(out.length / 10).entries()) {
      if (code !== 0) {
        value.set(identity);
        for (let axis = 0; axis < 3; axis++) offsets[axis] = streams[2 + path].signed() * step(code);
        correct(value, 0, identity.length, offsets);
      }
      for (let axis = 0; axis < identity.length; axis++) {
        out[node * 10 + offset + axis] = code === 0 ? streams[1].float() : value[axis] + 0;
      }
    }
  }
}

export function decodeBinds(streams: Stream[], out: Float32Array, { NTRS, JOIN }: Sections): void {
  const rows = out.length / 12;
  const links = streams[0].take(rows);
  const [linear, shift] = [streams[1].sums(rows), streams[1].sums(rows)];
  const binds = new Float64Array(out.length);
  const chains = new Uint8Array(rows);
  for (const [row, link] of links.entries()) {
    const bind = binds.subarray(row * 12, row * 12 + 12);
    for (let at = 0; at < 12; at++)
      bind[at] = streams[link ? 3 : 2].signed() * step(at % 4 < 3 ? linear[row] : shift[row]);
    if (!link) continue;
    demand(link <= row && chains[row - link] < MAX_LINKS, "a link leads too far back");
    chains[row] = chains[row - link] + 1;
    const earlier = binds.slice((row - link) * 12, (row - link) * 12 + 12);
    addPrediction(bind, earlier, NTRS.subarray(JOIN[row] * 10, JOIN[row] * 10 + 10));
  }
  out.set(binds.map((value) => value + 0));
}

/** Adds what `earlier` becomes once the joint's rest transform is undone. */
function addPrediction(bind: Float64Array, earlier: Float64Array, transform: Float32Array): void {
  const [x, y, z, w] = transform.subarray(3);
  const turn = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)],
    [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)],
    [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)],
  ];
  for (let row = 0; row < 3; row++) earlier[row * 4 + 3] -= transform[row];
  for (let row = 0; row < 3; row++) {
    const [a, b, c] = turn[row].map((entry) => entry / transform[7 + row]);
    for (let column = 0; column < 4; column++) {
      bind[row * 4 + column] += a * earlier[column] + b * earlier[4 + column] + c * earlier[8 + column];
    }
  }
}
