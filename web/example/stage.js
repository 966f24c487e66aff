// Lights, a camera and the animation loop, for one model at a time.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export class Stage {
  #scene = new THREE.Scene();
  #camera = new THREE.PerspectiveCamera(35);
  /** @type {THREE.Object3D} */
  #model = new THREE.Group();
  #mixer = new THREE.AnimationMixer(this.#model);
  #controls;
  #playing = false;
  #changed = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    renderer.setPixelRatio(devicePixelRatio);
    renderer.toneMapping = THREE.NeutralToneMapping;
    const sun = new THREE.DirectionalLight(0xffffff, 1.8);
    sun.position.set(1, 2, 2);
    this.#scene.add(sun).environment = sky();
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.addEventListener("change", () => {
      this.#changed = true;
    });
    new ResizeObserver(() => {
      renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.updateProjectionMatrix();
      this.#changed = true;
    }).observe(canvas);

    let previous = 0;
    renderer.setAnimationLoop((milliseconds) => {
      this.#mixer.update((milliseconds - previous) / 1000);
      previous = milliseconds;
      if (this.#playing || this.#changed) renderer.render(this.#scene, this.#camera);
      this.#changed = false;
    });
  }

  /** @param {import("rigc/three").Rig} rig */
  show({ scene, artifact }) {
    dispose(this.#model.removeFromParent());
    this.#model = scene;
    this.#mixer = new THREE.AnimationMixer(scene);
    this.#scene.add(scene);
    if (!artifact.draws.length) scene.add(boneLines(scene));

    const { center, radius } = new THREE.Box3().setFromArray(artifact.bounds).getBoundingSphere(new THREE.Sphere());
    const distance = (3.4 * (radius || 1)) / Math.min(this.#camera.aspect, 1);
    this.#camera.position.set(0.5, 0.25, 1).setLength(distance).add(center);
    this.#camera.near = distance / 100;
    this.#camera.far = distance * 100;
    this.#camera.updateProjectionMatrix();
    this.#controls.target.copy(center);
    this.#controls.update();
  }

  /** @param {THREE.AnimationClip | null} clip Null is the rest pose. */
  play(clip) {
    this.#mixer.stopAllAction();
    if (clip) this.#mixer.clipAction(clip).play();
    this.#playing = clip !== null;
    this.#changed = true;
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

/**
 * A file of clips has no mesh and no skin, so every node is drawn as a bone.
 * @param {THREE.Object3D} model
 */
function boneLines(model) {
  for (const root of model.children) root.traverse((node) => Object.assign(node, { isBone: true }));
  return new THREE.SkeletonHelper(model);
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
