// Decides what the camera looks at: all of a clip that stays in one place, and the character in one that travels.

import { Box3, Sphere, Vector3 } from "three";

const MOST_PROBES = 1500; // Vertices that are posed to find where the model is.
const SAMPLES = 24; // Instants of a clip.
const MOST_TRAVEL = 0.5; // Of the model's size. To hold more in one view would leave the model small.

const point = new Vector3();

export class Framing {
  /** All that the clip covers, if the camera follows the character through it. */
  travel = /** @type {Box3 | null} */ (null);
  #rig;
  #stride;
  #view = new Sphere();
  /** While the pose's centre is in this box, the camera stands still. */
  #slack = new Box3();

  /**
   * Leaves the model in any pose.
   * @param {import("rigc/three").Rig} rig
   * @param {import("./player.js").Player} player
   */
  constructor(rig, player) {
    this.#rig = rig;
    this.#stride = Math.ceil(rig.artifact.meta.census.drawn_vertices / MOST_PROBES);
    const poses = Array.from({ length: player.duration ? SAMPLES + 1 : 1 }, (_, sample) => {
      player.pose((player.duration * sample) / SAMPLES);
      return this.#poseBox();
    });
    const rest = new Box3().setFromArray(rig.artifact.bounds);
    const whole = player.clip ? poses.reduce((all, pose) => all.union(pose), new Box3()) : rest;
    const size = Math.max(...[rest, ...poses].map(diagonal)) || 1;
    this.#slack.setFromPoints(poses.map((pose) => pose.getCenter(new Vector3())));
    this.#view.set(whole.getCenter(point), Math.max(diagonal(whole), size) / 2);
    if (diagonal(this.#slack) <= MOST_TRAVEL * size) return;
    this.travel = whole;
    this.#view.radius = size / 2;
    this.#slack.setFromPoints([this.#view.center]);
  }

  /** What to keep in view in the model's present pose. */
  view() {
    const center = this.#poseBox().getCenter(new Vector3());
    return this.#view.clone().translate(center.sub(this.#slack.clampPoint(center, point)));
  }

  #poseBox() {
    const { meshes, nodes } = this.#rig;
    const box = new Box3();
    for (const mesh of meshes) {
      const { count } = mesh.geometry.attributes.position;
      const stride = Math.min(this.#stride, Math.ceil(count / 4)); // A small mesh may be a large part.
      for (let vertex = 0; vertex < count; vertex += stride) {
        box.expandByPoint(mesh.getVertexPosition(vertex, point).applyMatrix4(mesh.matrixWorld));
      }
    }
    for (const node of meshes.length ? [] : nodes) {
      if (node) box.expandByPoint(point.setFromMatrixPosition(node.matrixWorld));
    }
    return box;
  }
}

/** @param {Box3} box */
function diagonal(box) {
  return box.getSize(new Vector3()).length();
}
