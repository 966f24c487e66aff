// The camera. The user's turn, zoom and pan are relative to what is framed, so they outlast a clip and a resize.

import { MathUtils, PerspectiveCamera, Sphere, Spherical, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const HOME = new Vector3(0.5, 0.25, 1);
const MARGIN = 1.03;
const KEY_TURN = Math.PI / 12;
const KEY_PAN = 0.03; // Of the distance.
const KEY_ZOOM = 1.2;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM };

export class Orbit {
  camera = new PerspectiveCamera(35);
  #controls;
  #framed = new Sphere(new Vector3(), 1);
  /** The distance at which `#framed` fills the canvas. */
  #distance = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} moved
   */
  constructor(canvas, moved) {
    this.#controls = new OrbitControls(this.camera, canvas);
    this.#controls.addEventListener("change", moved);
    canvas.addEventListener("keydown", (event) => this.#steer(event));
    this.reset();
  }

  reset() {
    this.#place(this.#framed.center, HOME.clone().setLength(this.#distance));
  }

  /** @param {Sphere} sphere */
  frame(sphere, aspect = this.camera.aspect) {
    const slope = Math.tan(MathUtils.degToRad(this.camera.fov / 2)) * Math.min(aspect, 1);
    const distance = (MARGIN * sphere.radius) / Math.sin(Math.atan(slope));
    const pan = this.#controls.target.clone().sub(this.#framed.center);
    const target = pan.multiplyScalar(sphere.radius / this.#framed.radius).add(sphere.center);
    const offset = this.#offset().multiplyScalar(distance / this.#distance);
    this.#framed = sphere;
    this.#distance = distance;
    Object.assign(this.camera, { aspect, near: distance / 100, far: distance * 100 }).updateProjectionMatrix();
    Object.assign(this.#controls, { minDistance: distance / 50, maxDistance: distance * 50 });
    this.#place(target, offset);
  }

  /** @param {number} aspect */
  resize(aspect) {
    this.frame(this.#framed, aspect);
  }

  /** @param {KeyboardEvent} event */
  #steer(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in ARROWS || event.key in ZOOMS)) return;
    event.preventDefault();
    const [right, up] = ARROWS[event.key] ?? [0, 0];
    const target = this.#controls.target.clone();
    const place = new Spherical().setFromVector3(this.#offset());
    place.radius *= ZOOMS[event.key] ?? 1;
    if (event.shiftKey) {
      target.addScaledVector(new Vector3(right, up).applyQuaternion(this.camera.quaternion), -KEY_PAN * place.radius);
    } else {
      place.theta -= right * KEY_TURN;
      place.phi += up * KEY_TURN;
    }
    this.#place(target, new Vector3().setFromSpherical(place.makeSafe()));
  }

  #offset() {
    return this.camera.position.clone().sub(this.#controls.target);
  }

  /**
   * @param {Vector3} target
   * @param {Vector3} offset From the target to the camera.
   */
  #place(target, offset) {
    this.#controls.target.copy(target);
    this.camera.position.addVectors(target, offset);
    this.#controls.update();
    this.#controls.dispatchEvent({ type: "change" }); // Its own threshold is in metres, and misses a tiny model's move.
  }
}
