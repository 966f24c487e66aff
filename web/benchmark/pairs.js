// Plays a library's clips on a body, and writes the posed vertices as float32. Either file is a .rig or a .glb.
// node benchmark/pairs.js BODY LIBRARY OUTPUT

import fs from "node:fs";
import { MeshoptDecoder } from "meshoptimizer";
import { RigLoader } from "rigc/three";
import { AnimationMixer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { pose, worldVertices } from "../tests/support/posing.js";

const POSES = 150;
const [bodyFile, libraryFile, output] = process.argv.slice(2);

function load(file) {
  const loader = file.endsWith(".rig") ? new RigLoader() : new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  return loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "");
}

const [{ scene }, { animations }] = await Promise.all([bodyFile, libraryFile].map(load));
const meshes = scene.getObjectsByProperty("isMesh", true);
const drawn = meshes.map(({ geometry }) => geometry.index && new Set(geometry.index.array));
const mixer = new AnimationMixer(scene);
const file = fs.openSync(output, "w");
for (let number = 0; number < POSES; number++) {
  const clip = animations[Math.floor((number * animations.length) / POSES)];
  pose(mixer, clip, clip.duration * ((number * 0.618034) % 1));
  for (const [at, mesh] of meshes.entries()) {
    const vertices = worldVertices(mesh).filter((_, vertex) => drawn[at]?.has(vertex) ?? true);
    fs.writeSync(file, Float32Array.from(vertices.flatMap((vertex) => vertex.toArray())));
  }
}
console.log(POSES);
