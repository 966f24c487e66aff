// Poses GLB files with Babylon.js. Standard input: [[file, [[clip or null, seconds], ...]], ...].
// Writes each pose's world-space vertices to FILE.N.f32.
import fs from "node:fs";
import { LoadAssetContainerAsync, Logger, MeshoptCompression, NullEngine, Scene, Vector3 } from "@babylonjs/core";
import "@babylonjs/loaders/glTF/index.js";
import { MeshoptDecoder } from "meshoptimizer";

const FRAMES_A_SECOND = 60; // The loader's own.

Logger.LogLevels = Logger.ErrorLogLevel;
await MeshoptDecoder.ready;
// By default Babylon.js fetches this same decoder from its CDN.
MeshoptCompression._Default = {
  decodeGltfBufferAsync: (source, count, stride, mode, filter) =>
    MeshoptDecoder.decodeGltfBufferAsync(count, stride, source, mode, filter),
};

function verticesOf(container) {
  for (const node of [...container.transformNodes, ...container.meshes]) node.computeWorldMatrix(true);
  for (const skeleton of container.skeletons) skeleton.prepare(true);
  const points = [];
  for (const mesh of container.meshes.filter((each) => each.getTotalVertices())) {
    const [local, world] = [mesh.getPositionData(true, true), mesh.computeWorldMatrix(true)];
    for (let at = 0; at < local.length; at += 3) {
      points.push(...Vector3.TransformCoordinates(Vector3.FromArray(local, at), world).asArray());
    }
  }
  return new Float32Array(points);
}

/** Returns a function that puts back what the clip has changed. */
function play(group, seconds) {
  const saved = group.targetedAnimations.map(({ target, animation: { targetProperty: name } }) => {
    return [target, name, target[name].clone?.() ?? target[name]];
  });
  for (const { target, animation } of group.targetedAnimations) {
    const value = animation.evaluate(seconds * FRAMES_A_SECOND);
    target[animation.targetProperty] = value.clone?.() ?? value;
  }
  return () => {
    for (const [target, name, value] of saved) target[name] = value;
  };
}

const engine = new NullEngine();
for (const [file, samples] of JSON.parse(fs.readFileSync(0))) {
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  const pluginOptions = { gltf: { skipMaterials: true, animationStartMode: 0 } };
  const bytes = new Uint8Array(fs.readFileSync(file));
  const container = await LoadAssetContainerAsync(bytes, scene, { pluginExtension: ".glb", pluginOptions });
  container.addAllToScene();
  for (const [number, [clip, seconds]] of samples.entries()) {
    const undo = clip === null ? null : play(container.animationGroups[clip], seconds);
    fs.writeFileSync(`${file}.${number}.f32`, verticesOf(container));
    undo?.();
  }
  scene.dispose();
}
engine.dispose();
