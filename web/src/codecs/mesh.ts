// MESH.

import { MeshoptDecoder } from "meshoptimizer/decoder";
import { buckets, gather } from "./arithmetic.js";
import { FIRST, mirroredSymbol, NO_SOURCE, split, type Topology } from "./groups.js";
import { demand, type Stream } from "./numbers.js";

export const ready = MeshoptDecoder.ready;

export function decodeMesh(streams: Stream[], out: Uint32Array, primitives: Int32Array): Topology {
  const primitiveCount = primitives.length / 7;
  const { codedTriangles, triangleOwners, cornerSources } = readTriangles(streams, primitives, out.length / 3);
  const cornerPoints = new Int32Array(out.length);
  readCodedPoints(streams, cornerPoints.subarray(0, 3 * codedTriangles));
  const pointSources = readTwins(streams, cornerPoints, cornerSources, 3 * codedTriangles);
  const pointOwners = findOwners(cornerPoints, triangleOwners, pointSources.length);

  const vertices = split(cornerPoints, pointSources.length, cornerSources, (corner, symbols) => {
    if (corner >= 3 * codedTriangles) return mirroredSymbol(streams[15], symbols[cornerSources[corner]]);
    if (corner % 3 === 0) return streams[6].unsigned();
    const seen = symbols[corner - 1] === FIRST ? 3 : Math.min(symbols[corner - 1], 2);
    return streams[(corner % 3 === 1 ? 7 : 11) + seen].unsigned();
  });

  const { items: stored, starts } = buckets(gather(pointOwners, vertices.points), primitiveCount);
  const places = new Int32Array(stored.length);
  for (let owner = 0; owner < primitiveCount; owner++) {
    demand(starts[owner + 1] - starts[owner] === primitives[owner * 7 + 3], "a primitive has another vertex count");
    for (let row = starts[owner]; row < starts[owner + 1]; row++) places[stored[row]] = row - starts[owner];
  }
  const triangles = buckets(triangleOwners, primitiveCount).items;
  for (let at = 0; at < out.length; at++) out[at] = places[vertices.of[3 * triangles[(at / 3) | 0] + (at % 3)]];

  const points = { of: vertices.points, points: Int32Array.from(pointSources.keys()), sources: pointSources };
  return { primitiveCount, codedTriangles, vertices, points, pointOwners, stored };
}

function readTriangles(streams: Stream[], primitives: Int32Array, count: number) {
  const images = streams[0].take(primitives.length / 7);
  const triangleOwners = new Int32Array(count);
  let codedTriangles = 0;
  for (const [owner, imageCount] of images.entries()) {
    const own = primitives[owner * 7 + 4];
    demand(2 * imageCount <= own, "a primitive has too many images");
    triangleOwners.fill(owner, codedTriangles, codedTriangles + own - imageCount);
    codedTriangles += own - imageCount;
  }

  const cornerSources = new Int32Array(3 * count).fill(NO_SOURCE);
  const missing = images.slice();
  for (let triangle = 0, image = codedTriangles; triangle < codedTriangles; triangle++) {
    const owner = triangleOwners[triangle];
    if (images[owner] === 0 || streams[3].unsigned() !== 0) continue;
    missing[owner]--;
    for (let corner = 0; corner < 3; corner++) cornerSources[3 * image + corner] = 3 * triangle + ((3 - corner) % 3);
    triangleOwners[image++] = owner;
  }
  demand(!missing.some(Boolean), "a primitive has another number of images");
  return { codedTriangles, triangleOwners, cornerSources };
}

function readCodedPoints(streams: Stream[], points: Int32Array): void {
  const parts = [streams[1].take(points.length / 3 + 1), streams[2].take(streams[2].left)];
  const bytes = new Uint8Array(parts[0].length + parts[1].length);
  for (const [index, part] of parts.entries()) {
    demand(!part.some((value) => value > 255), "a byte of its triangles is above 255");
    bytes.set(part, index * parts[0].length);
  }
  try {
    MeshoptDecoder.decodeIndexBuffer(new Uint8Array(points.buffer, 0, points.byteLength), points.length, 4, bytes);
  } catch {
    throw new RangeError("its triangles are not meshopt data");
  }
}

/** Gives the corners of images their points, and returns each point's source. */
function readTwins(streams: Stream[], cornerPoints: Int32Array, cornerSources: Int32Array, coded: number): Int32Array {
  let originals = 0;
  for (let corner = 0; corner < coded; corner++) originals = Math.max(originals, (cornerPoints[corner] >>> 0) + 1);
  demand(originals <= coded, "a point is out of range");
  const twins = new Int32Array(originals).fill(NO_SOURCE);
  for (let corner = coded; corner < cornerPoints.length; corner++) twins[cornerPoints[cornerSources[corner]]] = 0;

  const sources = new Int32Array(2 * originals).fill(NO_SOURCE);
  let count = originals;
  for (let point = 0, named = 0; point < originals; point++) {
    if (twins[point] === NO_SOURCE) continue;
    const kind = streams[4].unsigned();
    if (kind === 2) named += streams[5].signed();
    demand(kind <= 2 && named >= 0 && named < originals, "a twin is out of range");
    twins[point] = kind === 0 ? count : kind === 1 ? point : named;
    if (kind === 0) sources[count++] = point;
  }
  for (let corner = coded; corner < cornerPoints.length; corner++) {
    cornerPoints[corner] = twins[cornerPoints[cornerSources[corner]]];
  }
  return sources.subarray(0, count);
}

function findOwners(cornerPoints: Int32Array, triangleOwners: Int32Array, pointCount: number): Int32Array {
  const owners = new Int32Array(pointCount).fill(-1);
  for (let corner = 0; corner < cornerPoints.length; corner++) {
    const owner = triangleOwners[(corner / 3) | 0];
    const point = cornerPoints[corner];
    demand(owners[point] === -1 || owners[point] === owner, "two primitives share a point");
    owners[point] = owner;
  }
  demand(!owners.includes(-1), "a point is in no triangle");
  return owners;
}
