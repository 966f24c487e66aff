// The optional section LODS: levels of detail.

import { cutter, sum } from "../arrays.js";
import { malformed, refuse } from "../errors.js";
import { LEVELS_TAG, LIMITS } from "../layout.js";
import type { Level, Primitive } from "../model.js";
import type { Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

export async function readLevels(meta: Meta, primitives: Primitive[], reader: SectionReader): Promise<Level[]> {
  const corners = sum(primitives, (primitive) => primitive.indices.length);
  const words = await reader.readOptional(LEVELS_TAG, meta, 1 + LIMITS.levels * (1 + primitives.length + corners));
  if (!words) return [];

  const next = cutter(words);
  const [count] = next(1);
  if (count < 1 || count > LIMITS.levels) malformed(`LODS has ${count} levels`);
  const tableWords = 1 + count * (1 + primitives.length);
  if (words.length < tableWords) malformed("LODS ends within its tables");
  const errors = Array.from(new Float32Array(next(count).slice().buffer));
  if (!errors.every(Number.isFinite)) refuse("ACCESSOR_INVALID_FLOAT", "the error of a level is not finite");
  if (errors.some((error, at) => error < (errors[at - 1] ?? 0))) malformed("the levels' errors are negative, or fall");

  const counts = errors.map(() => Array.from(next(primitives.length)));
  if (counts.some((row) => row.some((own, at) => own < 1 || 3 * own > primitives[at].indices.length))) {
    malformed("a level gives a primitive no triangle, or more than it has");
  }
  const totals = counts.map((row) => sum(row, (own) => 3 * own));
  if (totals.some((total, at) => total >= (totals[at - 1] ?? corners))) {
    malformed("a level has no fewer triangles than the one before it");
  }
  if (words.length !== tableWords + sum(totals, Number)) malformed("LODS does not have the triangles that it counts");

  return errors.map((error, level) => ({
    error,
    indices: primitives.map(({ vertexCount }, at) => {
      const indices = next(3 * counts[level][at]);
      if (indices.some((index) => index >= vertexCount)) refuse("ARTIFACT_INDEX", "a level names an unknown vertex");
      return indices;
    }),
  }));
}
