// Splitting: corners into vertices, and vertices into the groups that share a value of one section.

import { bucketStarts, gather } from "./arithmetic.js";
import { demand, type Stream } from "./numbers.js";

export const NO_SOURCE = -1;
/** Stands for the symbol 1 of a point's first item, which is not stored. */
export const FIRST = -1;

export interface Groups {
  /** The group of each item. */
  of: Int32Array;
  /** For each group: its point, and the group that it mirrors. */
  points: Int32Array;
  sources: Int32Array;
}

/** `readSymbol` gives the symbol of a later item, from those of the items before it. */
export function split(
  points: Int32Array,
  pointCount: number,
  sources: Int32Array,
  readSymbol: (item: number, symbols: Int32Array) => number,
): Groups {
  const starts = bucketStarts(points, pointCount);
  const ends = starts.slice();
  const [lists, symbols, of, groupPoints, groupSources] = Array.from(
    { length: 5 },
    () => new Int32Array(points.length),
  );
  let count = 0;
  for (let item = 0; item < points.length; item++) {
    const point = points[item];
    const known = ends[point] - starts[point];
    const symbol = known ? readSymbol(item, symbols) : FIRST;
    demand(symbol <= known, "a symbol names a group that its point lacks");
    symbols[item] = symbol;
    if (symbol === FIRST || symbol === 1) {
      groupPoints[count] = point;
      groupSources[count] = sources[item] === NO_SOURCE ? NO_SOURCE : of[sources[item]];
      lists[ends[point]++] = of[item] = count++;
    } else {
      of[item] = lists[ends[point] - (symbol || 1)];
    }
  }
  return { of, points: groupPoints.subarray(0, count), sources: groupSources.subarray(0, count) };
}

/** The symbol of an item that has a source. */
export function mirroredSymbol(stream: Stream, sourceSymbol: number): number {
  const choice = stream.unsigned();
  return choice ? choice - 1 : Math.abs(sourceSymbol);
}

/** What INDX leaves for the vertex sections. Corners and vertices are in coded order. */
export interface Topology {
  primitiveCount: number;
  codedTriangles: number;
  /** Its items are the corners. */
  vertices: Groups;
  /** Its items are the vertices. */
  points: Groups;
  pointOwners: Int32Array;
  /** The vertex in each row of a vertex section. */
  stored: Int32Array;
}

export function splitVertices({ vertices, pointOwners }: Topology, streams: Stream[]): Groups {
  const { points, sources } = vertices;
  return split(points, pointOwners.length, sources, (vertex, symbols) =>
    sources[vertex] === NO_SOURCE ? streams[1].unsigned() : mirroredSymbol(streams[2], symbols[sources[vertex]]),
  );
}

export function countOriginals({ sources }: Groups): number {
  return sources.lastIndexOf(NO_SOURCE) + 1;
}

/** Gives each stored vertex the `width` values of its group. */
export function storeVertices(
  out: Float32Array | Uint16Array,
  values: Float64Array,
  width: number,
  groups: Groups,
  { stored }: Topology,
): void {
  const rows = gather(groups.of, stored);
  for (let row = 0, to = 0; row < rows.length; row++) {
    for (let from = rows[row] * width, end = from + width; from < end; from++) out[to++] = values[from] + 0;
  }
}
