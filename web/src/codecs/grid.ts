// GRID and MORPHS.

import { buckets, gather, readDivisors } from "./arithmetic.js";
import { countOriginals, type Groups, splitVertices, storeVertices, type Topology } from "./groups.js";
import { demand, type Stream } from "./numbers.js";
import { Predictor } from "./prediction.js";

const MAX_ROUNDS = 128;

export interface Grid {
  /** Group by group. */
  cells: Float64Array;
  /** Column by column, for each primitive. */
  signs: Float64Array;
}

export function decodeGrid(streams: Stream[], out: Float32Array, tag: string, topology: Topology): Grid {
  const groups = tag === "POSN" ? topology.points : splitVertices(topology, streams);
  const owners = gather(topology.pointOwners, groups.points);
  const width = out.length / topology.stored.length;
  const divisors = readDivisors(streams[0], topology.primitiveCount);
  const grid = readCells(streams, tag === "TANG" ? 3 : width, groups, owners, topology);

  const values = new Float64Array(owners.length * width);
  for (let group = 0; group < owners.length; group++) {
    const divisor = divisors[owners[group]];
    if (tag === "TANG") unfoldTangent(values, group, grid.cells, divisor);
    else for (let at = group * width; at < (group + 1) * width; at++) values[at] = grid.cells[at] / divisor;
  }
  storeVertices(out, values, width, groups, topology);
  return grid;
}

function readCells(streams: Stream[], width: number, groups: Groups, owners: Int32Array, topology: Topology): Grid {
  const { primitiveCount, vertices, codedTriangles } = topology;
  const [mirrored, rounds, interval] = streams[0].take(3);
  demand(rounds <= MAX_ROUNDS && interval > 0, "its rounds or its interval are out of range");
  const signs = streams[0].take(width * primitiveCount).map((negative) => (negative ? -1 : 1));
  const count = mirrored ? countOriginals(groups) : owners.length;
  const cells = new Float64Array(owners.length * width);

  let known: Uint8Array = new Uint8Array(count);
  if (rounds > 0) {
    const corners = gather(groups.of, mirrored ? vertices.of.subarray(0, 3 * codedTriangles) : vertices.of);
    const predictor = new Predictor(streams, cells, width, corners, count);
    predictor.seed(interval);
    for (let round = 0; round < rounds; round++) predictor.spread();
    known = predictor.known;
  }
  for (let column = 0; column < width; column++) {
    for (let group = 0, total = 0; group < count; group++) {
      if (known[group]) continue;
      total += streams[4].signed();
      cells[group * width + column] = total;
    }
    for (let group = count, offset = 0; group < owners.length; group++) {
      offset += streams[3].signed();
      const sign = signs[column * primitiveCount + owners[group]];
      cells[group * width + column] = cells[groups.sources[group] * width + column] * sign + offset;
    }
  }
  return { cells, signs };
}

/** From the octahedron to the sphere. The third cell is the sign, or 0 where a primitive has no tangents. */
function unfoldTangent(values: Float64Array, group: number, cells: Float64Array, divisor: number): void {
  const sign = cells[group * 3 + 2];
  if (sign === 0) return;
  let x = cells[group * 3] / divisor;
  let y = cells[group * 3 + 1] / divisor;
  const z = 1 - Math.abs(x) - Math.abs(y);
  const fold = Math.max(-z, 0);
  x = x < 0 ? x + fold : x - fold;
  y = y < 0 ? y + fold : y - fold;
  const length = Math.sqrt(x * x + y * y + z * z);
  values.set([x / length, y / length, z / length, sign], group * 4);
}

export function decodeMorphs(
  streams: Stream[],
  out: Float32Array,
  tag: string,
  topology: Topology,
  primitives: Int32Array,
): void {
  const { primitiveCount, pointOwners, points, stored } = topology;
  const divisors = readDivisors(streams[0], primitiveCount);
  const owned = buckets(pointOwners, primitiveCount);
  const ranks = new Int32Array(pointOwners.length);
  for (const [place, point] of owned.items.entries()) ranks[point] = place - owned.starts[pointOwners[point]];
  const rankOfRow = gather(ranks, gather(points.of, stored));
  const byPoint = tag === "MPOS";

  for (let axis = 0; axis < 3; axis++) {
    const cells = streams[1 + axis].sums(streams[1 + axis].left);
    let first = 0;
    for (let owner = 0, firstRow = 0, to = axis; owner < primitiveCount; owner++) {
      const vertexCount = primitives[owner * 7 + 3];
      for (let target = 0; target < primitives[owner * 7 + 5]; target++) {
        for (let vertex = 0; vertex < vertexCount; vertex++, to += 3) {
          out[to] = cells[first + (byPoint ? rankOfRow[firstRow + vertex] : vertex)] / divisors[owner] + 0;
        }
        first += byPoint ? owned.starts[owner + 1] - owned.starts[owner] : vertexCount;
      }
      firstRow += vertexCount;
    }
    demand(first === cells.length, "it has another number of deltas");
  }
}
