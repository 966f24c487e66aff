import { refuse } from "../errors.js";
import { LIMITS } from "../layout.js";

export const VECTOR_SLACK = 2e-3; // Of a squared length.
export const ROTATION_SLACK = 1e-4;

export function checkFinite(what: string, values: Float32Array): void {
  // Finite float32 values cannot overflow a float64 sum, so one test covers them all.
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  if (!Number.isFinite(total)) refuse("ACCESSOR_INVALID_FLOAT", `${what} has a number that is not finite`);
}

export function checkMagnitude(what: string, values: ArrayLike<number>): void {
  const limit = LIMITS.magnitude;
  for (let at = 0; at < values.length; at++) {
    if (!(Math.abs(values[at]) <= limit)) refuse("NUMERIC_BUDGET", `${what} has a number above ${limit}`);
  }
}

export function checkBounded(what: string, values: Float32Array): void {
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
