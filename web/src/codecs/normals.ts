// NORMALS: each is a turn away from the normal that its triangles predict, or from its mirror image.

import { bits, gather } from "./arithmetic.js";
import type { Grid } from "./grid.js";
import { countOriginals, splitVertices, storeVertices, type Topology } from "./groups.js";
import type { Stream } from "./numbers.js";
import { after, before } from "./prediction.js";

export function decodeNormals(streams: Stream[], out: Float32Array, topology: Topology, positions: Grid): void {
  const { vertices, pointOwners, primitiveCount } = topology;
  const groups = splitVertices(topology, streams);
  const total = groups.points.length;
  const size = streams[0].float();
  const [byAngle, mirrored] = streams[0].take(2);
  const faces = measureFaces(gather(vertices.points, vertices.of), positions.cells, byAngle !== 0);
  const { normals, choices } = predict(faces, gather(groups.of, vertices.of), total);

  const count = mirrored ? countOriginals(groups) : total;
  choices.fill(3, count);
  const firstTurns = new Float64Array(total);
  for (let group = 0; group < total; group++) firstTurns[group] = streams[choices[group]].signed() * size;
  for (let group = 0; group < total; group++) {
    for (let axis = 0; group >= count && axis < 3; axis++) {
      const sign = positions.signs[axis * primitiveCount + pointOwners[groups.points[group]]];
      normals[group * 3 + axis] = normals[groups.sources[group] * 3 + axis] * sign;
    }
    turn(normals, group * 3, firstTurns[group], streams[choices[group]].signed() * size);
  }
  storeVertices(out, normals, 3, groups, topology);
}

/** Each triangle's cross product and height, and each corner's weight. */
function measureFaces(cornerPoints: Int32Array, cells: Float64Array, byAngle: boolean) {
  const crosses = new Float64Array(cornerPoints.length);
  const heights = new Float64Array(cornerPoints.length / 3);
  const weights = new Float64Array(cornerPoints.length).fill(1);
  const [e, squares, lengths] = [new Float64Array(9), new Float64Array(3), new Float64Array(3)];
  for (let first = 0; first < cornerPoints.length; first += 3) {
    for (let k = 0; k < 3; k++) {
      const from = cornerPoints[first + k] * 3;
      const to = cornerPoints[first + after(k)] * 3;
      for (let axis = 0; axis < 3; axis++) e[k * 3 + axis] = cells[to + axis] - cells[from + axis];
      squares[k] = squaredLength(e, k * 3);
      lengths[k] = Math.sqrt(squares[k]);
    }
    crosses[first] = e[1] * e[5] - e[2] * e[4];
    crosses[first + 1] = e[2] * e[3] - e[0] * e[5];
    crosses[first + 2] = e[0] * e[4] - e[1] * e[3];
    const area = Math.sqrt(squaredLength(crosses, first));
    heights[first / 3] = area / Math.max(lengths[0], lengths[1], lengths[2], 1);
    for (let k = 0; byAngle && k < 3; k++) {
      const sides = Math.max(lengths[k] * lengths[before(k)], 1);
      const h = Math.max(2 - (squares[k] + squares[before(k)] - squares[after(k)]) / sides, 0);
      weights[first + k] = (Math.sqrt(h) * (1 + h * (0.03 + h * 0.014))) / Math.max(area, 1);
    }
  }
  return { crosses, heights, weights };
}

/** Each group's predicted normal, and the stream that holds its turn. */
function predict({ crosses, heights, weights }: ReturnType<typeof measureFaces>, corners: Int32Array, count: number) {
  const normals = new Float64Array(count * 3);
  const uses = new Int32Array(count);
  const tallest = new Float64Array(count);
  for (let k = 0; k < 3; k++) {
    for (let triangle = 0; triangle < heights.length; triangle++) {
      const group = corners[3 * triangle + k];
      const weight = weights[3 * triangle + k];
      for (let axis = 0; axis < 3; axis++) normals[group * 3 + axis] += weight * crosses[3 * triangle + axis];
      uses[group]++;
      if (heights[triangle] > tallest[group]) tallest[group] = heights[triangle];
    }
  }
  const choices = new Uint8Array(count);
  for (let group = 0; group < count; group++) {
    const length = Math.sqrt(squaredLength(normals, group * 3));
    if (length > 0) for (let at = group * 3; at < group * 3 + 3; at++) normals[at] /= length;
    else normals.set([0, 0, 1], group * 3);
    choices[group] = 4 + bits(tallest[group], 7) + (uses[group] > 2 ? 8 : 0);
  }
  return { normals, choices };
}

function squaredLength(vectors: Float64Array, at: number): number {
  return vectors[at] * vectors[at] + vectors[at + 1] * vectors[at + 1] + vectors[at + 2] * vectors[at + 2];
}

/** Turns the unit vector at `at` by the stereographic offsets `u` and `v`. */
function turn(normals: Float64Array, at: number, u: number, v: number): void {
  const x = normals[at];
  const y = normals[at + 1];
  const z = normals[at + 2];
  const s = z < 0 ? -1 : 1;
  const a = -1 / (s + z);
  const b = x * y * a;
  const q = u * u + v * v;
  normals[at] = ((1 + s * x * x * a) * (2 * u) + b * (2 * v) + x * (1 - q)) / (1 + q);
  normals[at + 1] = (s * b * (2 * u) + (s + y * y * a) * (2 * v) + y * (1 - q)) / (1 + q);
  normals[at + 2] = (-s * x * (2 * u) + -y * (2 * v) + z * (1 - q)) / (1 + q);
}
