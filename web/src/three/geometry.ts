import { BufferAttribute, BufferGeometry } from "three";
import { cutter } from "../arrays.js";
import type { Primitive } from "../model.js";

const RESTART_INDEX = 0xffff; // WebGL 2 reserves it in 16-bit indices.

/** The attributes are views of the artifact's arrays. three.js has no use for tangent deltas. */
export function buildGeometry(primitive: Primitive): BufferGeometry {
  const { indices, vertexCount, targetCount } = primitive;
  const geometry = new BufferGeometry();
  geometry.setIndex(new BufferAttribute(vertexCount <= RESTART_INDEX ? new Uint16Array(indices) : indices, 1));
  const attributes = {
    position: primitive.positions,
    normal: primitive.normals,
    tangent: primitive.tangents,
    uv: primitive.uv0,
    uv1: primitive.uv1,
    color: primitive.colors,
    skinIndex: primitive.joints,
    skinWeight: primitive.weights,
  };
  for (const [name, values] of Object.entries(attributes)) {
    if (values) geometry.setAttribute(name, new BufferAttribute(values, values.length / vertexCount));
  }
  const targetsOf = (deltas: Float32Array) => {
    const next = cutter(deltas);
    return Array.from({ length: targetCount }, () => new BufferAttribute(next(vertexCount * 3), 3));
  };
  if (primitive.morphPositions) geometry.morphAttributes.position = targetsOf(primitive.morphPositions);
  if (primitive.morphNormals) geometry.morphAttributes.normal = targetsOf(primitive.morphNormals);
  geometry.morphTargetsRelative = targetCount > 0;
  return geometry;
}
