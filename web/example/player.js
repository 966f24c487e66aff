// Poses one model: a clip at a time, with the user's morph weights laid over it.

import { rootMotion } from "rigc/three";
import { AnimationMixer } from "three";

const FRAME_SECONDS = 1 / 30;

export class Player {
  /** @type {import("three").AnimationClip | null} Null is the rest pose. */
  clip = null;
  time = 0;
  speed = 1;
  paused = false;
  /** Whether the travel that --in-place took out of a clip is put back. */
  travels = false;
  /** @type {import("three").AnimationAction | null} */
  #action = null;
  /** @type {Map<number[], number[]>} For a mesh's morph weights, a sparse array of those that the user has set. */
  #held = new Map();
  #rig;
  #mixer;
  #restWeights;
  #posed;

  /**
   * @param {import("rigc/three").Rig} rig
   * @param {() => void} posed Called after each change of the pose.
   */
  constructor(rig, posed) {
    this.#rig = rig;
    this.#posed = posed;
    this.#mixer = new AnimationMixer(rig.scene);
    this.#restWeights = rig.meshes.map((mesh) => mesh.morphTargetInfluences?.slice());
  }

  get duration() {
    return this.clip?.duration ?? 0;
  }

  /** @param {import("three").AnimationClip | null} clip */
  choose(clip) {
    this.clip = clip;
    this.time = 0;
    this.paused = false;
    this.#restart();
  }

  /** @param {number} seconds Of the wall clock. */
  advance(seconds) {
    if (!this.paused && this.duration) this.seek((this.time + seconds * this.speed) % this.duration);
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.min(Math.max(time, 0), this.duration);
    this.pose(this.time);
    this.#posed();
  }

  /**
   * Pauses on the next or the last whole frame. From either end of the clip it goes round to the other.
   * @param {1 | -1} way
   */
  step(way) {
    this.paused = true;
    const frames = (way * this.time) / FRAME_SECONDS + 1e-3; // A time that is on a frame but for rounding counts as on it.
    const atEnd = way > 0 ? this.time >= this.duration - 1e-6 : this.time <= 0;
    this.seek(atEnd ? this.duration - this.time : way * (Math.floor(frames) + 1) * FRAME_SECONDS);
  }

  /**
   * Moves the model and not the clock.
   * @param {number} time
   */
  pose(time) {
    if (this.#action) this.#action.time = time;
    this.#mixer.update(0);
    for (const [weights, held] of this.#held) Object.assign(weights, held);
    const { scene } = this.#rig;
    const step = this.travels && this.clip ? rootMotion(this.clip, 0, time) : null;
    scene.position.copy(step?.translation ?? { x: 0, y: 0, z: 0 });
    scene.rotation.y = step?.turn ?? 0;
    scene.updateMatrixWorld();
  }

  /**
   * @param {import("./morphs.js").Morph[]} morphs
   * @param {number} weight
   */
  holdMorphs(morphs, weight) {
    for (const { weights, target } of morphs) {
      this.#held.set(weights, Object.assign(this.#held.get(weights) ?? [], { [target]: weight }));
    }
    this.seek(this.time);
  }

  releaseMorphs() {
    this.#held.clear();
    this.#restart();
  }

  /** The mixer writes a value only when it changes, so it must start anew to take back a weight that was held. */
  #restart() {
    this.#mixer.stopAllAction();
    for (const [draw, mesh] of this.#rig.meshes.entries()) {
      Object.assign(mesh.morphTargetInfluences ?? [], this.#restWeights[draw]);
    }
    this.#action = this.clip && this.#mixer.clipAction(this.clip).play();
    if (this.#action) this.#action.paused = true; // The clock is this class's own.
    this.seek(this.time);
  }
}
