// The page's side of benchmarks/web.py.

import { RigLoader } from "rigc/three";
import { AnimationMixer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Each loader's decoders are started within the time, as they are on a page's first load.
const LOADERS = {
  rig: async () => new RigLoader(),
  gltf: async () => new GLTFLoader(),
  meshopt: async () => {
    const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
    return new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  },
};

let file;
globalThis.setFile = (base64) => {
  file = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
};

/** In milliseconds. */
globalThis.timeToFirstPose = async (kind) => {
  const bytes = file.slice().buffer;
  const start = performance.now();
  const { scene, animations } = await (await LOADERS[kind]()).parseAsync(bytes, "");
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations[0]).play();
  mixer.update(0.1);
  scene.updateMatrixWorld();
  scene.traverse((object) => object.skeleton?.update());
  return performance.now() - start;
};
