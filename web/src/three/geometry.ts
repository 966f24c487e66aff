import { BufferAttribute, BufferGeometry } from "three";
import { cutter } from "../arrays.js";
import type { Primitive } from "../model.js";
import { buildAttributes, type Packing } from "./attributes.js";

const RESTART_INDEX = 0xffff; // WebGL 2 reserves it in 16-bit indices.

/** three.js has no use for tangent deltas. */
export function buildGeometry(primitive: Primitive, packing: Packing): BufferGeometry {
  const { indices, vertexCount, targetCount } = primitive;
  const geometry = new BufferGeometry();
  geometry.setIndex(new BufferAttribute(vertexCount <= RESTART_INDEX ? new Uint16Array(indices) : indices, 1));
  for (const [name, attribute] of buildAttributes(primitive, packing)) geometry.setAttribute(name, attribute);
  const targetsOf = (deltas: Float32Array) => {
    const next = cutter(deltas);
    return Array.from({ length: targetCount }, () => new BufferAttribute(next(vertexCount * 3), 3));
  };
  if (primitive.morphPositions) geometry.morphAttributes.position = targetsOf(primitive.morphPositions);
  if (primitive.morphNormals) geometry.morphAttributes.normal = targetsOf(primitive.morphNormals);
  geometry.morphTargetsRelative = targetCount > 0;
  return geometry;
}
