import assert from "node:assert/strict";
import { test } from "node:test";
import { ArtifactError, RigLoader, rootMotion } from "rigc/three";
import { AnimationMixer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { pose, worldVertices } from "./support/posing.js";
import { reference } from "./support/python.js";

const { index, read } = reference("root_motion");
const loadRig = (name) => new RigLoader().parseAsync(read(name));
const loadGlb = (name) => new GLTFLoader().parseAsync(read(name).buffer, "");

function verticesAt(scene, clip, seconds) {
  const mixer = new AnimationMixer(scene);
  pose(mixer, clip, seconds);
  const vertices = worldVertices(scene.getObjectByProperty("isMesh", true));
  mixer.stopAllAction();
  return vertices;
}

/** The furthest that a vertex is from the source's nearest, with the root motion added back. */
async function furthestFromSource(scene, clip) {
  const source = await loadGlb(index.source);
  let worst = 0;
  for (let seconds = 0.01; seconds < 1.5; seconds += 0.07) {
    const expected = verticesAt(source.scene, source.animations[0], seconds);
    const { matrix } = rootMotion(clip, 0, seconds);
    for (const vertex of verticesAt(scene, clip, seconds)) {
      vertex.applyMatrix4(matrix);
      worst = Math.max(worst, Math.min(...expected.map((other) => other.distanceTo(vertex))));
    }
  }
  return worst;
}

for (const { option, artifact, glb, steps } of index.held) {
  test(`${option}: the steps are the Python player's, also from a clone and from an exported GLB`, async () => {
    const [walk, nod] = (await loadRig(artifact)).animations;
    for (const clip of [walk, walk.clone(), (await loadGlb(glb)).animations[0]]) {
      for (const { span, matrix } of steps) {
        const gaps = rootMotion(clip, ...span).matrix.elements.map((entry, at) => Math.abs(entry - matrix[at]));
        assert.ok(Math.max(...gaps) < 1e-5, `${span}`);
      }
    }
    assert.equal(rootMotion(nod, 0, 1).translation.length(), 0);
  });

  test(`${option}: adding the motion back gives GLTFLoader's pose of the source`, async () => {
    const { scene, animations } = await loadRig(artifact);
    assert.ok((await furthestFromSource(scene, animations[0])) < 1e-5);
  });
}

test("a lossy library on a lossy body keeps the tolerance", async () => {
  const [body, library] = await Promise.all([index.body, index.library].map(loadRig));
  assert.ok((await furthestFromSource(body.scene, library.animations[0])) < 1e-3);
});

test("malformed root motion is refused", async () => {
  for (const name of index.malformed) await assert.rejects(loadRig(name), ArtifactError);
});
