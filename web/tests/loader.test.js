import assert from "node:assert/strict";
import { test } from "node:test";
import { ArtifactError, RigLoader } from "rigc/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { assertSamePoses, cullingSphere, pose, worldVertices } from "./support/posing.js";
import { golden, reference } from "./support/python.js";

const { index, read } = reference("poses", "built");
const entryOf = (name) => index.find((entry) => entry.name === name);
const load = (name, loader = new RigLoader()) => loader.parseAsync(read(entryOf(name).artifact));

for (const entry of index.filter(({ name }) => name !== "ktx2")) {
  test(`three.js poses ${entry.name} as the Python player does, without a warning`, async (t) => {
    const logs = ["warn", "error"].map((level) => t.mock.method(console, level));
    await assertSamePoses(entry, read);
    assert.deepEqual(
      logs.flatMap((log) => log.mock.calls),
      [],
    );
  });
}

test("an unnamed clip has GLTFLoader's name for it, though an earlier clip was dropped", async () => {
  const source = await new GLTFLoader().parseAsync(read(entryOf("unnamed_clips").source).buffer, "");
  const names = ({ animations }) => animations.map((clip) => clip.name);
  assert.deepEqual(names(await load("unnamed_clips")), names(source).slice(1));
});

test("a pruned clip has the tracks that it needs on a rig with another rest pose", async () => {
  const { animations, artifact } = await load("trimmed");
  assert.equal(artifact.clips[1].tracks.length, 1);
  const { times, values } = animations[1].tracks.find(({ name }) => name === "joint1.position");
  assert.deepEqual([...times, ...values], [0, 0, 1, 0]);
});

test("names are GLTFLoader's, but unique, and the source's own is in userData", async () => {
  const { scene, nodes } = await load("odd_names");
  const names = [
    "bone",
    "bone_2",
    "bone_1",
    "ab0c_d",
    "node_4",
    "node_5_1",
    "node_5",
    "__proto__",
    "手_",
    "Scene",
    "bone_3",
  ];
  assert.deepEqual(
    nodes.map((node) => node.name),
    names,
  );
  assert.deepEqual([scene.name, nodes[3].userData.name], ["Scene_1", "a.b[0]/c: d"]);
});

test("a node is a bone, its one mesh, a group or a plain object", async () => {
  const types = async (name) => (await load(name)).nodes.map((node) => node?.type);
  assert.deepEqual(await types("mesh_on_a_joint"), ["Bone", "Bone", "Bone", "SkinnedMesh", undefined]);
  assert.deepEqual(await types("extras"), ["Object3D", "Mesh"]);
  assert.equal((await types("split_palette")).at(-1), "Group");
});

test("a mesh under two skins has one geometry, and weights of its own for each node", async () => {
  const [first, second] = (await load("two_skins")).meshes;
  assert.equal(first.geometry, second.geometry);
  assert.notEqual(first.skeleton, second.skeleton);
  assert.deepEqual([first.morphTargetInfluences, second.morphTargetInfluences], [[0], [0.5]]);
  assert.deepEqual(second.morphTargetDictionary, { bulge: 0 });
});

test("indices have 16 bits where they fit", async () => {
  const indices = async (name) => (await load(name)).meshes[0].geometry.index.array;
  assert.ok((await indices("runner")) instanceof Uint16Array);
  assert.ok((await indices("many_vertices")).includes(65_536));
});

test("extras become userData", async () => {
  const { scene, nodes, animations, userData, asset } = await load("extras");
  const { material, geometry, userData: own } = nodes[1];
  const holders = [{ userData }, scene, nodes[0], material, material.map, animations[0]];
  assert.deepEqual(
    holders.map((holder) => holder.userData.of),
    ["file", "scenes", "nodes", "materials", "textures", "animations"],
  );
  assert.deepEqual(
    [geometry.userData, own.targetNames, own.polluted],
    [{ extras: [1, 2] }, ["tall", "lean"], undefined],
  );
  assert.equal(asset.copyright, "Anyone");
});

test("a character and its clone are culled where their clips have taken them", async () => {
  const { scene, animations } = await load("runner");
  const camera = new THREE.OrthographicCamera(-5, 5, 5, -5, -5, 5);
  const viewAt = (x) => {
    const view = new THREE.Matrix4().makeTranslation(-x, 0, 0).premultiply(camera.projectionMatrix);
    return new THREE.Frustum().setFromProjectionMatrix(view);
  };
  for (const model of [clone(scene), scene]) {
    const [mesh, mixer] = [model.getObjectByName("limb"), new THREE.AnimationMixer(model)];
    const seenAt = (seconds) => {
      pose(mixer, animations[0], seconds);
      return [0, 50, 100].filter((x) => viewAt(x).intersectsObject(mesh));
    };
    assert.deepEqual([0, 0.5, 1].map(seenAt), [[0], [50], [100]]);
    const ray = new THREE.Raycaster(new THREE.Vector3(100, 1.4, 5), new THREE.Vector3(0, 0, -1));
    assert.ok(Math.abs(ray.intersectObject(model)[0].distance - 4.75) < 1e-5);
    assert.ok(Math.abs(new THREE.Box3().setFromObject(model).max.x - 100.25) < 1e-5);
  }
});

test("bounds follow the scene's own placement", async () => {
  const { scene, meshes } = await load("mirrored_joints");
  const before = worldVertices(meshes[0]);
  scene.position.set(7, 8, 9);
  scene.rotation.set(1, 2, 3);
  scene.scale.set(1, -2, 3);
  scene.updateMatrixWorld();
  meshes[0].computeBoundingSphere();
  const sphere = meshes[0].boundingSphere.clone().applyMatrix4(meshes[0].matrixWorld);
  assert.ok(before.every((vertex) => sphere.containsPoint(vertex.applyMatrix4(scene.matrixWorld))));
  assert.ok(meshes[0].matrixWorld.determinant() > 0);
});

test("a box is right straight after a clone, a move and a step of the mixer", async () => {
  const { scene, animations } = await load("runner");
  scene.scale.setScalar(2);
  scene.updateMatrixWorld();
  const model = clone(scene);
  model.children.sort((first, second) => Number(!first.isMesh) - Number(!second.isMesh)); // Met before its bones.
  const rightEdge = () => Number(new THREE.Box3().setFromObject(model).max.x.toFixed(4));
  assert.equal(rightEdge(), 2 * 0.25);
  model.updateMatrixWorld();
  model.scale.setScalar(4);
  model.position.x = 10;
  assert.equal(rightEdge(), 10 + 4 * 0.25);
  const mixer = new THREE.AnimationMixer(model);
  mixer.clipAction(animations[0]).play();
  mixer.update(0.5);
  assert.equal(rightEdge(), 10 + 4 * 50.25);
});

test("a moved and stretched clone stays within its spheres during a cross-fade", async () => {
  const { scene, animations } = await load("runner");
  const model = clone(scene);
  model.position.set(50, 3, 1);
  model.rotation.set(1, 2, 3);
  model.scale.set(0.01, 0.03, 0.02);
  const [mesh, mixer] = [model.getObjectByName("limb"), new THREE.AnimationMixer(model)];
  const [bend] = (await load("inches")).animations;
  bend.tracks = bend.tracks.filter((track) => track instanceof THREE.QuaternionKeyframeTrack);
  mixer.clipAction(animations[0]).play().crossFadeTo(mixer.clipAction(bend).play(), 1);
  for (let step = 0; step < 4; step++) {
    mixer.update(0.2);
    model.updateMatrixWorld();
    const sphere = cullingSphere(mesh);
    assert.ok(worldVertices(mesh).every((vertex) => sphere.containsPoint(vertex)));
  }
});

test("retiming a track changes no other", async () => {
  const { animations, artifact } = await new RigLoader().parseAsync(golden("every_section"));
  const tracks = animations.flatMap((clip) => clip.tracks);
  assert.ok(tracks.length > artifact.sections.TLEN.length, "some tracks share their times");
  const wanted = tracks.map(({ times }) => times.map((time) => 2 * time + 1));
  for (const track of tracks) track.scale(2).shift(1);
  assert.deepEqual(
    tracks.map(({ times }) => times),
    wanted,
  );
});

test("a cubic clip can be cloned and made additive", async () => {
  const { scene, animations, nodes } = await load("inches");
  pose(new THREE.AnimationMixer(scene), THREE.AnimationUtils.makeClipAdditive(animations[0].clone()), 0.25);
  const blend = 3 * 0.25 ** 2 - 2 * 0.25 ** 3; // Both keys have flat tangents, and the second is a quarter turn.
  const angle = 2 * Math.atan2(blend * Math.SQRT1_2, 1 - blend + blend * Math.SQRT1_2);
  assert.ok(Math.abs(nodes[1].rotation.z - angle) < 1e-6);
});

/** A material as JSON, with its textures in place and without ids. */
function describe(material) {
  const textureOf = (texture) => {
    if (texture.matrixAutoUpdate) texture.updateMatrix();
    const { name, image, colorSpace, channel, flipY, wrapS, wrapT, magFilter, minFilter, generateMipmaps } = texture;
    return [
      name,
      image,
      colorSpace,
      channel,
      flipY,
      wrapS,
      wrapT,
      magFilter,
      minFilter,
      generateMipmaps,
      texture.matrix,
    ];
  };
  const entries = Object.entries(material).filter(([key]) => !["uuid", "version"].includes(key));
  return JSON.stringify(
    entries.map(([key, value]) => [key, value?.isTexture ? textureOf(value) : value]),
    null,
    1,
  );
}

test("materials and textures are those that GLTFLoader makes of the source", async (t) => {
  // Node decodes no images, so each is told by its length.
  Object.assign(globalThis, { self: globalThis, createImageBitmap: async ({ size }) => ({ size }) });
  t.after(() => delete globalThis.createImageBitmap);
  const gltf = await new GLTFLoader().parseAsync(read(entryOf("showroom").source).buffer, "");
  const { meshes } = await load("showroom");
  assert.equal(meshes.length, gltf.scene.children.length);
  for (const { name, material } of meshes)
    assert.equal(describe(material), describe(gltf.scene.getObjectByName(name).material));

  globalThis.createImageBitmap = () => Promise.reject(new Error("bad pixels"));
  await assert.rejects(load("showroom"), { code: "ARTIFACT_IMAGE", message: /bad pixels/ });
});

test("KTX2 goes through the loader that is set, and else to the fallback", async () => {
  const parse = (buffer, onLoad) =>
    onLoad(new THREE.CompressedTexture([{ data: structuredClone(buffer, { transfer: [buffer] }) }], 4, 4));
  for (const name of ["ktx2", "ktx2_or_png"]) {
    const { meshes, artifact } = await load(name, new RigLoader().setKTX2Loader({ parse }));
    const { mipmaps, generateMipmaps } = meshes[0].material.map;
    assert.deepEqual([new Uint8Array(mipmaps[0].data), generateMipmaps], [artifact.images.at(-1).data, false]);
  }
  assert.equal((await load("ktx2_or_png")).meshes[0].material.map.userData.mimeType, "image/png");
  await assert.rejects(load("ktx2"), { constructor: ArtifactError, code: "ARTIFACT_IMAGE", message: /setKTX2Loader/ });
});
