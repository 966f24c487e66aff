// COLUMNS, TRACKS, TIMES and BOXES.

import { emptyBoxes } from "../arrays.js";
import { widen } from "../checks/influences.js";
import type { Sections } from "../model.js";
import { demand, floatOf, type Stream, signed } from "./numbers.js";

export function decodeColumns(streams: Stream[], out: Int32Array | Uint32Array, width: number): void {
  for (let column = 0; column < width; column++) {
    const values = streams[column].sums(out.length / width);
    for (let row = 0; row < values.length; row++) out[row * width + column] = values[row];
  }
}

export function decodeTracks(streams: Stream[], out: Int32Array): void {
  const channels = streams[0].sums(out.length / 4);
  for (let row = 0, newest = 0, named = 0; row < channels.length; row++) {
    const choice = streams[2].unsigned();
    if (choice === 1) newest++;
    if (choice >= 2) named += signed(choice - 2);
    out[row * 4] = Math.floor(channels[row] / 4);
    out[row * 4 + 1] = channels[row] & 3;
    out[row * 4 + 2] = streams[1].unsigned();
    out[row * 4 + 3] = choice === 0 ? 0 : choice === 1 ? newest : named;
  }
}

export function decodeTimes(streams: Stream[], out: Float32Array, { TLEN }: Sections): void {
  let pattern = 0;
  const table = streams[1].sums(streams[0].unsigned()).map((gap) => {
    pattern = (pattern + gap) >>> 0;
    return floatOf(pattern);
  });
  let to = 0;
  for (const length of TLEN) {
    for (let key = 0, at = 0; key < length; key++) {
      at += key ? streams[3].unsigned() + 1 : streams[2].unsigned();
      demand(at < table.length, "a time is not in the table");
      out[to++] = table[at];
    }
  }
}

export function decodeBoxes(streams: Stream[], out: Float32Array, { PRIM, DRAW, POSN, JNTS, WGTS }: Sections): void {
  const boxes = emptyBoxes(out.length / 6);
  const firstJoints = [0];
  for (const count of streams[0].take(streams[0].left)) firstJoints.push(firstJoints[firstJoints.length - 1] + count);
  demand(firstJoints.at(-1) === out.length / 6, "its skins do not add up to its joints");
  const firstVertices = [0];
  for (let row = 0; row < PRIM.length / 7; row++) firstVertices.push(firstVertices[row] + PRIM[row * 7 + 3]);

  for (let at = 0; at < DRAW.length; at += 3) {
    const [, primitive, skin] = DRAW.subarray(at, at + 3);
    if (skin < 0) continue;
    const [start, end] = [firstVertices[primitive], firstVertices[primitive + 1]];
    const own = boxes.subarray(firstJoints[skin] * 6, firstJoints[skin + 1] * 6);
    widen(own, POSN.subarray(start * 3, end * 3), JNTS.subarray(start * 4, end * 4), WGTS.subarray(start * 4, end * 4));
  }
  out.set(boxes.map((value) => value + 0));
}
