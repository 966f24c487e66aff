import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { RigLoader } from "rigc/three";
import { LoadingManager } from "three";
import { GOLDEN, golden } from "./support/python.js";

globalThis.ProgressEvent ??= class extends Event {}; // FileLoader needs it, and Node has none.
const [imageName] = fs.readdirSync(path.join(GOLDEN, "images"));
const image = fs.readFileSync(path.join(GOLDEN, "images", imageName));

/** Serves `files` by path until the test ends. `fallback` is the answer to every other path. */
async function serve(t, files, fallback) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    const body = files[request.url] ?? fallback;
    response.writeHead(body ? 200 : 404, { connection: "close" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { address: `http://127.0.0.1:${server.address().port}`, requests };
}

for (const fallback of [undefined, "<!doctype html>"]) {
  test(`an external image is found above the artifact, past ${fallback ? "index pages" : "404s"}`, async (t) => {
    const files = { "/out/props/crate.rig": golden("external_images"), [`/out/images/${imageName}`]: image };
    const { address, requests } = await serve(t, files, fallback);
    const events = [];
    const manager = new LoadingManager(
      () => events.push("idle"),
      undefined,
      (url) => events.push(url),
    );
    const loader = new RigLoader(manager).setPath(`${address}/out/`).setRequestHeader({ "x-game": "demo" });
    const rig = await new Promise((resolve, reject) => loader.load("props/crate.rig", resolve, undefined, reject));
    await new Promise(setImmediate);
    assert.deepEqual(rig.artifact.images[0].data, new Uint8Array(image));
    assert.deepEqual(
      requests.map(({ url }) => path.posix.dirname(url)),
      ["/out/props", "/out/props/images", "/out/images"],
    );
    assert.ok(requests.every(({ headers }) => headers["x-game"] === "demo"));
    assert.deepEqual(events, ["idle"]);
  });
}

test("setResourcePath says where to look for images", async (t) => {
  const { address } = await serve(t, { "/crate.rig": golden("external_images"), [`/cdn/images/${imageName}`]: image });
  await assert.rejects(new RigLoader().loadAsync(`${address}/crate.rig`), {
    code: "ARTIFACT_IMAGE",
    message: new RegExp(imageName),
  });
  assert.ok((await new RigLoader().setResourcePath(`${address}/cdn`).loadAsync(`${address}/crate.rig`)).scene.isGroup);
});

test("a missing or damaged file reaches the caller and the manager", async (t) => {
  const { address } = await serve(t, { "/cut.rig": golden("rigid").subarray(0, 200) });
  const failed = new Set();
  const loader = new RigLoader(new LoadingManager(undefined, undefined, (url) => failed.add(url)));
  await assert.rejects(loader.loadAsync(`${address}/absent.rig`), /404/);
  await assert.rejects(loader.loadAsync(`${address}/cut.rig`), { code: "ARTIFACT_TRUNCATED" });
  assert.deepEqual([...failed], [`${address}/absent.rig`, `${address}/cut.rig`]);
});
