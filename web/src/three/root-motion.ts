import { type AnimationClip, Matrix4, Quaternion, Vector3 } from "three";
import type { RootPath } from "../model.js";

const UP = new Vector3(0, 1, 0);

/** A step over the ground, in the frame that the model has before it: first move, then turn on the spot. */
export interface RootMotion {
  /** Metres; y is 0. */
  translation: Vector3;
  /** Radians about +Y, counting whole turns. */
  turn: number;
  /** A placement times this is the placement after the step. */
  matrix: Matrix4;
}

type Step = Pick<RootMotion, "translation" | "turn">;

/**
 * The step that a clip of `--in-place` takes from one time to another; with `loop`, through every lap between.
 * Any other clip takes none. The clip may also be GLTFLoader's, from a GLB that rigc wrote.
 */
export function rootMotion(clip: AnimationClip, start: number, end: number, loop = false): RootMotion {
  if (!Number.isFinite(start) || !Number.isFinite(end)) throw new RangeError("rootMotion takes two finite times");
  const path = clip.userData?.rootMotion as RootPath<number[]> | undefined;
  let step: Step = { translation: new Vector3(), turn: 0 };
  if (path?.times) {
    const { duration } = clip;
    const [first, last] = [start, end].map((time) => (loop && duration > 0 ? Math.floor(time / duration) : 0));
    const laps = repeated(placeAt(path, duration), last - first);
    step = joined(joined(undone(placeAt(path, start - first * duration)), laps), placeAt(path, end - last * duration));
  }
  const rotation = new Quaternion().setFromAxisAngle(UP, step.turn);
  return { ...step, matrix: new Matrix4().makeRotationFromQuaternion(rotation).setPosition(step.translation) };
}

function placeAt({ times, x, z, turns }: RootPath<number[]>, time: number): Step {
  let [before, after] = [0, times.length - 1];
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if (times[middle] <= time) before = middle;
    else after = middle;
  }
  const share = Math.min(Math.max((time - times[before]) / (times[after] - times[before] || 1), 0), 1);
  const blend = (keys: number[]) => keys[before] + share * (keys[after] - keys[before]);
  return { translation: new Vector3(blend(x), 0, blend(z)), turn: blend(turns) };
}

function turned(vector: Vector3, radians: number): Vector3 {
  return vector.clone().applyAxisAngle(UP, radians);
}

function joined(first: Step, later: Step): Step {
  return { translation: turned(later.translation, first.turn).add(first.translation), turn: first.turn + later.turn };
}

function undone({ translation, turn }: Step): Step {
  return { translation: turned(translation, -turn).negate(), turn: -turn };
}

/** The translations are chords of one circle, and add up to another. A negative count goes backwards. */
function repeated({ translation, turn }: Step, count: number): Step {
  const half = turn / 2 - Math.PI * Math.round(turn / (2 * Math.PI));
  const length = half ? Math.sin(count * half) / Math.sin(half) : count;
  return { translation: turned(translation, (count - 1) * half).multiplyScalar(length), turn: count * turn };
}
