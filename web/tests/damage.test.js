import assert from "node:assert/strict";
import { test } from "node:test";
import { ArtifactError, readArtifact } from "rigc";
import { golden, reference } from "./support/python.js";

/** The code that the bytes are refused with, or null. Any other error fails the test. */
async function verdict(bytes) {
  try {
    await readArtifact(bytes);
    return null;
  } catch (error) {
    if (error instanceof ArtifactError) return error.code;
    throw error;
  }
}

for (const name of ["every_section", "tolerance_every_codec"]) {
  test(`every truncation of ${name}.rig is refused`, async () => {
    const file = golden(name);
    for (const length of file.keys()) assert.equal(await verdict(file.subarray(0, length)), "ARTIFACT_TRUNCATED");
  });

  test(`a change to any byte of ${name}.rig is refused`, async () => {
    const file = golden(name);
    for (const [at, byte] of file.entries()) {
      const code = await verdict(file.with(at, byte ^ (1 << (at % 8))));
      assert.ok(at < 72 ? code : code === "ARTIFACT_CHECKSUM", `byte ${at}: ${code}`);
    }
  });
}

test("what is loaded by mistake is named", async () => {
  const starts = {
    "version https://git-lfs.github.com": /git lfs pull/,
    glTF: /compile it/,
    '\ufeff {"asset": {}}': /\.gltf file, compile it/,
    "<!DOCTYPE": /HTML/,
    "": /empty/,
  };
  for (const [start, words] of Object.entries(starts)) await assert.rejects(readArtifact(Buffer.from(start)), words);
});

test("random forgeries are accepted or refused as by the Python reader", async (t) => {
  const cases = reference("verdicts", process.env.RIGC_FORGERIES ?? "1000");
  const accepted = cases.index.filter((each) => each.code === null).length;
  t.diagnostic(`${cases.index.length} files, ${accepted} of them valid`);
  assert.ok(accepted > 0 && accepted < cases.index.length / 2);
  const disagreements = [];
  for (const { file, label, code, message } of cases.index) {
    const ours = await verdict(cases.read(file));
    if (!ours !== !code) disagreements.push(`${label}: ${ours}, but in Python ${code} ${message ?? ""}`);
  }
  assert.deepEqual(disagreements, []);
});
