import { refuse } from "../errors.js";
import { LIMITS } from "../layout.js";

export const VECTOR_SLACK = 2e-3; // Of a squared length.
export const ROTATION_SLACK = 1e-4;

// The bits of a float32 without its sign rise with its magnitude, and NaN lies above infinity. So one loop over
// integers serves both checks.
const [INFINITE_BITS, MAGNITUDE_BITS] = new Int32Array(new Float32Array([Infinity, LIMITS.magnitude]).buffer);

function largestBits({ buffer, byteOffset, length }: Float32Array): number {
  const patterns = new Int32Array(buffer, byteOffset, length);
  let most = 0;
  for (let at = 0; at < length; at++) if ((patterns[at] & 0x7fffffff) > most) most = patterns[at] & 0x7fffffff;
  return most;
}

export function checkFinite(what: string, values: Float32Array): void {
  if (largestBits(values) >= INFINITE_BITS) refuse("ACCESSOR_INVALID_FLOAT", `${what} has a number that is not finite`);
}

export function checkMagnitude(what: string, values: ArrayLike<number>): void {
  const limit = LIMITS.magnitude;
  for (let at = 0; at < values.length; at++) {
    if (!(Math.abs(values[at]) <= limit)) refuse("NUMERIC_BUDGET", `${what} has a number above ${limit}`);
  }
}

export function checkBounded(what: string, values: Float32Array): void {
  if (largestBits(values) <= MAGNITUDE_BITS) return;
  checkFinite(what, values);
  checkMagnitude(what, values);
}

/** Whether the vector of `width` (3 or 4) numbers at `start`, and at every `stride` from there, has unit length. */
export function areUnit(values: Float32Array, width: number, start: number, stride: number, slack: number): boolean {
  for (let at = start; at < values.length; at += stride) {
    const x = values[at];
    const y = values[at + 1];
    const z = values[at + 2];
    const w = width === 4 ? values[at + 3] : 0;
    if (!(Math.abs(x * x + y * y + z * z + w * w - 1) <= slack)) return false;
  }
  return true;
}
