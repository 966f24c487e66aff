import { BufferAttribute, BufferGeometry } from "three";
import { cutter } from "../arrays.js";
import type { Primitive } from "../model.js";
import { buildAttributes, type Packing } from "./attributes.js";
import { LevelledIndex } from "./levels.js";

const RESTART_INDEX = 0xffff; // WebGL 2 reserves it in 16-bit indices.

/** `levels` has the indices of levels 1 and up, and `errors` the errors from level 0. */
export function buildGeometry(
  primitive: Primitive,
  packing: Packing,
  levels: Uint32Array[],
  errors: readonly number[],
): BufferGeometry {
  const { indices, vertexCount, targetCount } = primitive;
  const geometry = new BufferGeometry();
  const short = vertexCount <= RESTART_INDEX;
  if (levels.length)
    geometry.setIndex(LevelledIndex.of([indices, ...levels], errors, short ? Uint16Array : Uint32Array));
  else geometry.setIndex(new BufferAttribute(short ? new Uint16Array(indices) : indices, 1));
  for (const [name, attribute] of buildAttributes(primitive, packing)) geometry.setAttribute(name, attribute);
  const targetsOf = (deltas: Float32Array) => {
    const next = cutter(deltas);
    return Array.from({ length: targetCount }, () => new BufferAttribute(next(vertexCount * 3), 3));
  };
  // three.js has no use for tangent deltas.
  if (primitive.morphPositions) geometry.morphAttributes.position = targetsOf(primitive.morphPositions);
  if (primitive.morphNormals) geometry.morphAttributes.normal = targetsOf(primitive.morphNormals);
  geometry.morphTargetsRelative = targetCount > 0;
  return geometry;
}
