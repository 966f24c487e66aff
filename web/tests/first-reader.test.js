// The first release's reader opens what that release could not write.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { readArtifact } from "rigc";
import { ROOT } from "./support/python.js";

const FIRST_RELEASE = "477149d";
const LATER = path.join(ROOT, "golden", "later");
const hasHistory = spawnSync("git", ["cat-file", "-e", FIRST_RELEASE], { cwd: ROOT }).status === 0;
const needsHistory = { skip: !hasHistory && !process.env.CI && `commit ${FIRST_RELEASE} is not in this clone` };

async function firstReader(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rigc-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const input = execFileSync("git", ["archive", FIRST_RELEASE, "web/src"], { cwd: ROOT, maxBuffer: 1 << 24 });
  execFileSync("tar", ["-xf", "-"], { cwd: folder, input });
  const outfile = path.join(folder, "reader.mjs");
  buildSync({
    entryPoints: [path.join(folder, "web", "src", "index.ts")],
    nodePaths: [path.join(ROOT, "web", "node_modules")], // Which has zstddec for this reader.
    tsconfigRaw: {},
    bundle: true,
    format: "esm",
    outfile,
  });
  return import(pathToFileURL(outfile).href);
}

test("the first release's reader opens later artifacts, and finds what this one does", needsHistory, async (t) => {
  const first = await firstReader(t);
  const ids = JSON.parse(fs.readFileSync(path.join(LATER, "content_ids.json"), "utf8"));
  assert.ok("optional_sections" in ids);
  for (const [name, contentId] of Object.entries(ids)) {
    const file = fs.readFileSync(path.join(LATER, `${name}.rig`));
    const [then, now] = [await first.readArtifact(file), await readArtifact(file)];
    assert.deepEqual([then.contentId, now.contentId], [contentId, contentId]);
    assert.deepEqual(then.sections, now.sections);
  }
});
