// The curves of CURVES: a track, or one morph target of a track.

import type { Sections } from "../model.js";
import { buckets } from "./arithmetic.js";
import { TRANSFORM_PARTS } from "./transforms.js";

export const WEIGHTS = 3;
const CUBIC = 2;

export interface Curve {
  /** Its node, or for a morph target its place in NWGT. */
  slot: number;
  keys: number;
  cubic: boolean;
  /** Where its times start in TIME. */
  firstTime: number;
  /** Its first row in the section, and the rows from each of its rows to the next. */
  firstRow: number;
  rowStride: number;
  /** Where its rest value starts in NTRS or NWGT. */
  rest: number;
}

/** In the order of the codec: the constant curves first, and each kind by slot. */
export function listCurves(path: number, { NODE, NWGT, PRIM, TRAK, TLEN }: Sections): Curve[] {
  const nodeCount = NODE.length / 2;
  const targetCounts = new Map<number, number>();
  for (let at = 0; at < PRIM.length; at += 7) targetCounts.set(PRIM[at], PRIM[at + 5]);
  const firstSlots = [0];
  for (let node = 0; node < nodeCount; node++) {
    firstSlots.push(firstSlots[node] + (path === WEIGHTS ? (targetCounts.get(NODE[node * 2 + 1]) ?? 0) : 1));
  }
  const firstTimes = [0];
  for (let timeline = 0; timeline < TLEN.length; timeline++) firstTimes.push(firstTimes[timeline] + TLEN[timeline]);

  const slotCount = path === WEIGHTS ? NWGT.length : nodeCount;
  const curves: Curve[] = [];
  const ranks: number[] = [];
  for (let at = 0, row = 0; at < TRAK.length; at += 4) {
    if (TRAK[at + 1] !== path) continue;
    const node = TRAK[at];
    const cubic = TRAK[at + 2] === CUBIC;
    const keys = TLEN[TRAK[at + 3]];
    const rowStride = firstSlots[node + 1] - firstSlots[node];
    for (let target = 0; target < rowStride; target++) {
      const slot = firstSlots[node] + target;
      const rest = path === WEIGHTS ? slot : node * 10 + TRANSFORM_PARTS[path].offset;
      curves.push({ slot, keys, cubic, firstTime: firstTimes[TRAK[at + 3]], firstRow: row + target, rowStride, rest });
      ranks.push(keys > 1 ? slotCount + slot : slot);
    }
    row += keys * rowStride * (cubic ? 3 : 1);
  }
  const sorted: Curve[] = [];
  const order = buckets(new Int32Array(ranks), 2 * slotCount).items;
  for (let at = 0; at < order.length; at++) sorted.push(curves[order[at]]);
  return sorted;
}
