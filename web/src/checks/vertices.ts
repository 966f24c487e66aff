import { checkIndex, malformed, refuse } from "../errors.js";
import type { Artifact, Primitive } from "../model.js";
import { areUnit, checkBounded, checkFinite, VECTOR_SLACK } from "./numbers.js";

export function checkVertices({ sections, primitives }: Artifact): void {
  for (const tag of ["POSN", "MPOS"] as const) checkBounded(tag, sections[tag]);
  for (const tag of ["UV_0", "UV_1", "COLR", "WGTS", "MNRM", "MTAN"] as const) checkFinite(tag, sections[tag]);
  if (!areUnit(sections.NORM, 3, 0, 3, VECTOR_SLACK)) refuse("ACCESSOR_VECTOR3_NON_UNIT", "a normal is not unit");
  for (const primitive of primitives) {
    checkIndices(primitive);
    if (primitive.tangents) checkTangents(primitive.tangents);
  }
}

function checkIndices({ indices, vertexCount }: Primitive): void {
  const used = new Uint8Array(vertexCount);
  for (let corner = 0; corner < indices.length; corner++) {
    if (indices[corner] >= vertexCount) checkIndex("a triangle's vertex", indices[corner], vertexCount);
    used[indices[corner]] = 1;
  }
  if (used.includes(0)) malformed("a vertex is in no triangle");
}

function checkTangents(tangents: Float32Array): void {
  if (!areUnit(tangents, 3, 0, 4, VECTOR_SLACK)) refuse("ACCESSOR_VECTOR3_NON_UNIT", "a tangent is not unit");
  for (let at = 3; at < tangents.length; at += 4) {
    if (Math.abs(tangents[at]) !== 1) refuse("ACCESSOR_INVALID_SIGN", "a tangent's w is not 1 or -1");
  }
}
