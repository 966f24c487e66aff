import assert from "node:assert/strict";
import { test } from "node:test";
import { RigLoader } from "rigc/three";
import { AnimationMixer, Group, OrthographicCamera, PerspectiveCamera } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { pose } from "./support/posing.js";
import { reference } from "./support/python.js";

const HEIGHT = 1000;
const { index, read } = reference("levels");
const load = () => new RigLoader().parseAsync(read(index.limb));
const screen = (height) => ({
  getCurrentViewport: (target) => target.set(0, 0, height, height),
  domElement: { height },
});

/** With a field of view of 90°, a metre at this distance is HEIGHT / 2 / distance pixels. */
function cameraAt(distance) {
  const camera = new PerspectiveCamera(90);
  camera.position.set(0, 1, distance);
  camera.updateMatrixWorld();
  return camera;
}

/** The indices that three.js would draw for the limb, as it calls the hooks and clamps the range. */
function drawn(scene, camera, pass = "Render", renderer = screen(HEIGHT)) {
  const mesh = scene.getObjectByName("limb");
  scene.updateMatrixWorld();
  mesh[`onBefore${pass}`](renderer, scene, camera);
  const { index, drawRange } = mesh.geometry;
  const indices = index.array.subarray(drawRange.start, Math.min(drawRange.start + drawRange.count, index.count));
  mesh[`onAfter${pass}`]();
  return Array.from(indices);
}

function levelsOf({ artifact }) {
  return [artifact.primitives[0].indices, ...artifact.levels.map((level) => level.indices[0])].map((each) => [...each]);
}

test("a level is drawn from the distance at which its error is one pixel, and never nearer", async () => {
  const rig = await load();
  assert.equal(rig.scene.levelErrors.length, 3);
  for (const level of [1, 2]) {
    const distance = (rig.artifact.levels[level - 1].error * HEIGHT) / 2;
    assert.deepEqual(drawn(rig.scene, cameraAt(distance + 0.25)), levelsOf(rig)[level - 1]); // Its radius is 0.25.
    assert.deepEqual(drawn(rig.scene, cameraAt(distance + 2)), levelsOf(rig)[level]);
    assert.equal(rig.scene.drawnLevel, level);
  }
  assert.deepEqual(drawn(rig.scene, cameraAt(0)), levelsOf(rig)[0]);
});

test("level 0 of a simplified mesh has its error, as in Python", async () => {
  const { scene } = await new RigLoader().parseAsync(read(index.simplified));
  assert.deepEqual(scene.levelErrors, index.simplifiedErrors);
  assert.ok(scene.levelErrors[0] > 0);
});

test("the choice follows the pose, the scale, the pixels allowed and an orthographic zoom", async () => {
  const { scene, animations } = await load();
  const levelFor = (camera) => {
    scene.updateMatrixWorld();
    return scene.levelFor(camera, HEIGHT);
  };
  const half = (scene.levelErrors[1] * HEIGHT) / 2;
  const flat = (share) => new OrthographicCamera(-1, 1, share * half, -share * half);
  assert.deepEqual([levelFor(flat(0.99)), levelFor(flat(1.01)), levelFor(cameraAt(1000))], [0, 1, 2]);
  scene.pixelError = 0;
  assert.equal(levelFor(cameraAt(1000)), 0);
  scene.pixelError = 1;
  scene.scale.setScalar(400);
  assert.equal(levelFor(cameraAt(1000)), 0);
  scene.scale.setScalar(1);
  pose(new AnimationMixer(scene), animations[1], 1);
  assert.equal(levelFor(cameraAt(1000)), 0);
});

test("clones share a geometry, each at its own level, and a level can be forced", async () => {
  const rig = await load();
  const far = clone(rig.scene);
  far.position.z = -1000;
  assert.equal(far.getObjectByName("limb").geometry, rig.meshes[0].geometry);
  assert.deepEqual([drawn(far, cameraAt(2)), drawn(rig.scene, cameraAt(2))], [levelsOf(rig)[2], levelsOf(rig)[0]]);
  far.level = 1;
  assert.deepEqual(drawn(clone(far), cameraAt(2)), levelsOf(rig)[1]);
  far.level = 9;
  assert.deepEqual(drawn(far, cameraAt(2)), levelsOf(rig)[2]);
});

test("a shadow has the camera's level, whatever the size of its map", async () => {
  const { scene } = await load();
  const camera = cameraAt(2);
  assert.deepEqual(drawn(scene, camera), drawn(scene, camera, "Shadow", screen(1)));
});

test("outside a draw, and outside its model, a mesh is whole", async () => {
  const [rig, other] = [await load(), await load()];
  const [full, { geometry }] = [levelsOf(rig)[0], rig.meshes[0]];
  drawn(rig.scene, cameraAt(1000));
  assert.deepEqual([geometry.index.count, geometry.drawRange], [full.length, { start: 0, count: Infinity }]);
  assert.deepEqual([...geometry.clone().index.array], full);
  const holder = new Group().add(rig.meshes[0]);
  other.scene.add(holder);
  assert.deepEqual(drawn(holder, cameraAt(1000)), full);
});
