// The set in golden/conformance, which the Python and C readers run too.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ArtifactError, readArtifact } from "rigc";
import { RigLoader, rootMotion } from "rigc/three";
import { AnimationMixer, Vector3 } from "three";
import { ZSTDDecoder } from "zstddec";
import { pose, worldVertices } from "./support/posing.js";
import { ROOT } from "./support/python.js";

const FOLDER = path.join(ROOT, "golden", "conformance");
const POSE_SLACK = 2e-5; // Of the model's size.
const cases = JSON.parse(fs.readFileSync(path.join(FOLDER, "cases.json"), "utf8"));
const zstd = new ZSTDDecoder();
await zstd.init();
const data = zstd.decode(fs.readFileSync(path.join(FOLDER, "data.zst")));
const bytesAt = ([offset, size]) => data.slice(offset, offset + size);

async function verdict(bytes) {
  try {
    return { contentId: (await readArtifact(bytes)).contentId };
  } catch (error) {
    if (error instanceof ArtifactError) return { code: error.code };
    throw error;
  }
}

test("every verdict of the conformance set", async () => {
  const found = [];
  for (const each of cases) {
    const { code, contentId } = await verdict(bytesAt(each.file));
    const sameCode = code === each.code || (code && each.any_code);
    if (!sameCode || contentId !== each.content_id) {
      found.push(`${each.name}: ${code ?? contentId}, not ${each.code ?? each.content_id}`);
    }
  }
  assert.deepEqual(found, []);
});

for (const { name, file, size, poses, steps } of cases.filter((each) => each.poses)) {
  test(`the poses and the root motion of ${name}`, async () => {
    const { scene, animations, meshes } = await new RigLoader().parseAsync(bytesAt(file));
    const mixer = new AnimationMixer(scene);
    const wanted = new Vector3();
    for (const { clip, seconds, loop, positions } of poses) {
      const lap = animations[clip]?.duration;
      pose(mixer, animations[clip], loop && lap ? seconds - Math.floor(seconds / lap) * lap : seconds);
      const expected = new Float32Array(bytesAt(positions).buffer);
      const vertices = meshes.flatMap(worldVertices);
      assert.equal(3 * vertices.length, expected.length);
      const worst = Math.max(0, ...vertices.map((each, at) => each.distanceTo(wanted.fromArray(expected, 3 * at))));
      assert.ok(worst <= POSE_SLACK * size, `clip ${clip} at ${seconds} s: off by ${worst / size} of the size`);
    }
    for (const { clip, start, end, loop, x, z, turn } of steps) {
      const step = rootMotion(animations[clip], start, end, loop);
      assert.ok(step.translation.distanceTo(wanted.set(x, 0, z)) < 1e-5 && Math.abs(step.turn - turn) < 1e-5);
    }
  });
}
