import assert from "node:assert/strict";
import { RigLoader } from "rigc/three";
import { AnimationMixer, LoopOnce, Vector3 } from "three";

/** `clip` is null for the rest pose. */
export function pose(mixer, clip, seconds) {
  mixer.stopAllAction();
  if (clip) {
    const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
    action.clampWhenFinished = true;
    mixer.update(seconds);
  }
  mixer.getRoot().updateMatrixWorld();
}

/** The sphere that the renderer culls the mesh with. */
export function cullingSphere(mesh) {
  const holder = mesh.boundingSphere === undefined ? mesh.geometry : mesh;
  if (holder.boundingSphere === null) holder.computeBoundingSphere();
  return holder.boundingSphere.clone().applyMatrix4(mesh.matrixWorld);
}

export function worldVertices(mesh) {
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
    mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld),
  );
}

/**
 * Asserts that three.js puts each vertex where the Python player does, within its mesh's culling sphere, and draws
 * the same side of it. `entry` comes from reference/poses.py. Returns the largest error, as a share of the size.
 */
export async function assertSamePoses(entry, read) {
  const { scene, animations, meshes } = await new RigLoader().parseAsync(read(entry.artifact));
  const expected = new Float64Array(read(entry.positions).buffer);
  const mixer = new AnimationMixer(scene);
  const wanted = new Vector3();
  let [at, worst] = [0, 0];
  for (const { clip, seconds, size, mirrored } of entry.samples) {
    const place = `${entry.name}, clip ${clip} at ${seconds} s`;
    pose(mixer, animations[clip], seconds);
    for (const [draw, mesh] of meshes.entries()) {
      const sphere = mesh.reach && cullingSphere(mesh);
      for (const vertex of worldVertices(mesh)) {
        worst = Math.max(worst, vertex.distanceTo(wanted.fromArray(expected, at)) / size);
        if (sphere && !sphere.containsPoint(vertex)) assert.fail(`${place}: ${mesh.name} leaves its sphere`);
        at += 3;
      }
      if (mirrored[draw] !== null) assert.equal(mesh.matrixWorld.determinant() < 0, mirrored[draw], place);
    }
    assert.ok(worst < 2e-5, `${place}: off by ${worst} of the size`);
  }
  assert.equal(at, expected.length);
  return worst;
}
