// Lights, the camera and what is drawn, for one model at a time. It draws only after a change.

import * as THREE from "three";
import { Orbit } from "./orbit.js";

const MOST_GRID_LINES = 200;

export class Stage {
  renderer;
  orbit;
  #scene = new THREE.Scene();
  #model = new THREE.Group();
  #bones = new THREE.SkeletonHelper(this.#model);
  #ground = new THREE.GridHelper();
  #changed = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    const sun = new THREE.DirectionalLight(0xffffff, 1.8);
    sun.position.set(1, 2, 2);
    this.#scene.add(sun).environment = sky();
    this.orbit = new Orbit(canvas, () => this.redraw());
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = canvas;
      if (!width || !height) return;
      this.renderer.setDrawingBufferSize(width, height, devicePixelRatio);
      this.orbit.resize(width / height);
      this.draw(); // Resizing has cleared the canvas, which would flicker until the next frame.
    }).observe(canvas);
  }

  redraw() {
    this.#changed = true;
  }

  draw() {
    if (this.#changed) this.renderer.render(this.#scene, this.orbit.camera);
    this.#changed = false;
  }

  /** @param {import("rigc/three").Rig} rig */
  show({ scene, nodes, artifact }) {
    for (const old of [this.#model, this.#bones]) dispose(old.removeFromParent());
    // Without a skin no node is a joint, so each is drawn as one.
    if (!artifact.skins.length) for (const node of nodes) Object.assign(node ?? {}, { isBone: true });
    this.#model = scene;
    this.#bones = new THREE.SkeletonHelper(scene).setColors(new THREE.Color(0xd0209a), new THREE.Color(0x00a89a));
    this.#bones.frustumCulled = false; // three.js would cull it by the bounds of its first pose.
    this.#scene.add(scene, this.#bones);
  }

  /** @param {boolean} visible */
  showSkeleton(visible) {
    this.#bones.visible = visible;
    this.redraw();
  }

  /**
   * Under a camera that follows it, only the ground shows that a character travels.
   * @param {THREE.Box3 | null} area
   * @param {number} cell Its side, in metres.
   */
  showGround(area, cell) {
    dispose(this.#ground.removeFromParent());
    if (!area) return;
    const { x, z } = area.getSize(new THREE.Vector3());
    const side = Math.max(x, z) + 8 * cell;
    this.#ground = new THREE.GridHelper(side, Math.min(Math.round(side / cell), MOST_GRID_LINES), 0x808898, 0x808898);
    area.getCenter(this.#ground.position).setY(area.min.y);
    this.#scene.add(this.#ground);
  }
}

/** Grey surroundings, brighter above. Without something to reflect, metal is black. */
function sky() {
  const [width, height] = [64, 32];
  const pixels = new Uint8Array(width * height * 4).map((_, at) => 50 + (160 * at) / (width * height * 4));
  const texture = new THREE.DataTexture(pixels, width, height);
  texture.mapping = THREE.EquirectangularReflectionMapping;
  texture.needsUpdate = true;
  return texture;
}

/** @param {THREE.Object3D} model */
function dispose(model) {
  model.traverse((object) => {
    if (object instanceof THREE.SkinnedMesh) object.skeleton.dispose();
    if (!(object instanceof THREE.Mesh || object instanceof THREE.Line)) return;
    for (const value of Object.values(object.material)) if (value instanceof THREE.Texture) value.dispose();
    object.material.dispose();
    object.geometry.dispose();
  });
}
