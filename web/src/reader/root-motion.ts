// The optional section RMOT: the way that each clip of --in-place takes over the ground.

import { cutter, sum } from "../arrays.js";
import { checkFinite } from "../checks/numbers.js";
import { malformed } from "../errors.js";
import { LIMITS, ROOT_MOTION_TAG } from "../layout.js";
import type { RootPath } from "../model.js";
import type { Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

const KEY_WORDS = 4;

/** For each clip. */
export async function readRootMotion(meta: Meta, reader: SectionReader): Promise<(RootPath | null)[]> {
  const words = await reader.readOptional(ROOT_MOTION_TAG, meta, LIMITS.decodedBytes / 4);
  if (!words) return meta.clips.map(() => null);
  const counts = Array.from(words.subarray(0, meta.clips.length));
  if (words.length !== meta.clips.length + KEY_WORDS * sum(counts, Number)) {
    malformed("RMOT does not have the keys that it counts");
  }
  const numbers = new Float32Array(words.buffer, 4 * counts.length);
  checkFinite(ROOT_MOTION_TAG, numbers);
  const next = cutter(numbers);
  return counts.map((count, clip) => {
    if (!count) return null;
    const keys = next(KEY_WORDS * count);
    const [times, x, z, turns] = [0, 1, 2, 3].map((column) => keys.filter((_, at) => at % KEY_WORDS === column));
    if (keys.subarray(0, KEY_WORDS).some(Boolean)) malformed("root motion does not start with a key of zeros");
    if (times.some((time, at) => time <= (times[at - 1] ?? -1))) malformed("the key times of root motion do not rise");
    if (times[count - 1] > meta.clips[clip].duration) malformed("root motion outlasts its clip's duration");
    return { times, x, z, turns };
  });
}
