import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readArtifact } from "rigc";
import { GOLDEN, golden, reference } from "./support/python.js";

const { index, read } = reference("arrays");
const loadImage = async ({ fileName }) => fs.readFileSync(path.join(GOLDEN, "images", fileName));
const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

for (const [name, expected] of Object.entries(index)) {
  test(`${name}.rig is read as the Python reader reads it`, async () => {
    const { format, contentId, meta, sections, images } = await readArtifact(golden(name), { loadImage });
    assert.deepEqual([format.name, contentId, meta], [expected.format, expected.contentId, expected.meta]);
    for (const [tag, file] of Object.entries(expected.arrays))
      assert.deepEqual(bytesOf(sections[tag]), read(file), tag);
    assert.deepEqual(
      images.map((image) => image.data),
      expected.images.map(read),
    );
  });
}

test("the artifacts of every release are read", async () => {
  const folder = path.join(GOLDEN, "..", "released");
  const ids = JSON.parse(fs.readFileSync(path.join(folder, "content_ids.json"), "utf8"));
  for (const [name, contentId] of Object.entries(ids))
    assert.equal((await readArtifact(fs.readFileSync(path.join(folder, `${name}.rig`)))).contentId, contentId);
});

test("the golden artifacts use every format and codec", () => {
  const entries = Object.values(index);
  assert.equal(new Set(entries.map((entry) => entry.format)).size, 3);
  assert.deepEqual(new Set(entries.flatMap((entry) => entry.codecs)), new Set(Array(15).keys()));
});

test("any view of the bytes will do, and they are neither changed nor kept", async () => {
  const file = golden("every_section");
  const padded = new Uint8Array([0, ...file, 0]);
  const reading = readArtifact(new DataView(padded.buffer, 1, file.length));
  assert.deepEqual(padded.subarray(1, -1), new Uint8Array(file));
  padded.fill(0);
  assert.deepEqual(await reading, await readArtifact(new Uint8Array(file).buffer));
  await assert.rejects(readArtifact("hero.rig"), TypeError);
});

test("an external image has no data without loadImage, and is checked with it", async () => {
  const file = golden("external_images");
  const [image] = (await readArtifact(file)).images;
  assert.equal(image.data, null);
  const refusal = { code: "ARTIFACT_IMAGE", message: new RegExp(image.fileName) };
  await assert.rejects(readArtifact(file, { loadImage: async () => (await loadImage(image)).reverse() }), refusal);
  await assert.rejects(readArtifact(file, { loadImage: () => Promise.reject(new Error("offline")) }), refusal);
});

/** The packages and WebAssembly modules that a new process loads to read an artifact, once it has run `prelude`. */
function packagesToRead(name, prelude = "") {
  const hook = `import fs from "node:fs";
    export function resolve(specifier, context, next) { fs.writeSync(1, specifier + "\\n"); return next(specifier); }`;
  const script = `import fs from "node:fs"; import { register } from "node:module";
    ${prelude};
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { readArtifact } = await import("rigc");
    if (process.argv[1]) await readArtifact(fs.readFileSync(process.argv[1]));`;
  const file = name ? [path.join(GOLDEN, `${name}.rig`)] : [];
  const options = { cwd: import.meta.dirname, encoding: "utf8" };
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", script, ...file], options);
  return [...new Set(loaded.match(/^(?!node:|rigc)[@\w].*|\w+-module\.js$/gm))].sort();
}

test("the package exports what it was released with", async () => {
  assert.deepEqual(Object.keys(await import("rigc")), ["ArtifactError", "readArtifact"]);
  assert.deepEqual(Object.keys(await import("rigc/three")), ["ArtifactError", "RigLoader", "RigScene", "rootMotion"]);
});

test("decoders are loaded only when a file needs them, and three.js never", () => {
  assert.deepEqual(packagesToRead(null), []);
  assert.deepEqual(packagesToRead("skinned"), []); // Its sections are small, and so stored raw.
  assert.deepEqual(packagesToRead("wide"), ["zstd-module.js"]);
  assert.deepEqual(packagesToRead("tolerance_fine"), ["compact-module.js", "meshoptimizer/decoder", "zstd-module.js"]);
});

test("without crypto.subtle, as on plain http, another SHA-256 is loaded", () => {
  const prelude = `Object.defineProperty(globalThis, "crypto", { value: {} })`;
  assert.deepEqual(packagesToRead("wide", prelude), ["@noble/hashes/sha2.js", "zstd-module.js"]);
});

test("hundreds of lossy artifacts load at once, though each needs a WebAssembly memory", async () => {
  const file = golden("tolerance_every_codec");
  const artifacts = await Promise.all(Array.from({ length: 300 }, () => readArtifact(file)));
  assert.equal(new Set(artifacts.map((artifact) => artifact.contentId)).size, 1);
  assert.notEqual(artifacts[0].sections.POSN.buffer, artifacts[1].sections.POSN.buffer);
});
