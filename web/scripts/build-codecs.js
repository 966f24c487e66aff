// Compiles the decoders of native/ into dist/codecs/, as WebAssembly in base64, which every bundler takes.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { setFlagsFromString } from "node:v8";

const NATIVE = new URL("../../native/", import.meta.url);
const OUTPUT = new URL("../dist/codecs/", import.meta.url);
const FOLDERS = ["common", "reader", "engine/codecs", "engine/zstd", "engine/wasm"];
const MIB = 1 << 20;
const MODULES = {
  compact: {
    sources: /^(reader\/.*|engine\/codecs\/.*|engine\/wasm\/codecs)\.c$/,
    exports: ["malloc", "codecs_start", "codecs_enter", "codecs_decode"],
    heapBytes: 8 * MIB, // Growing is slow, and what is never touched costs nothing.
  },
  zstd: { sources: /^engine\/(zstd\/.*|wasm\/zstd)\.c$/, exports: ["first_free_byte", "inflate"], heapBytes: MIB },
};
const FLAGS = [
  ...["-std=c11", "-I.", "-DRIG_ENGINE", "-O2", "-ffp-contract=off", "-fno-math-errno", "-Wall", "-Wextra", "-Werror"],
  ...["-finline-hint-functions", "-fno-unroll-loops"], // Small functions, which a browser optimises in time.
  ...["-nostartfiles", "-Wl,--no-entry,--strip-all,--import-undefined"],
];

// The files of stored_* are the C readers' checks, which the JavaScript reader makes for itself.
const paths = FOLDERS.flatMap((folder) => readdirSync(new URL(folder, NATIVE)).map((name) => `${folder}/${name}`))
  .filter((path) => /\.[ch]$/.test(path) && !path.includes("/stored_"))
  .sort();
const texts = paths.map((path) => readFileSync(new URL(path, NATIVE), "utf8"));

/** The compiler's files are nested objects, in which `..` leads nowhere, so includes are named from the root. */
function fileTree() {
  const root = {};
  for (const [at, path] of paths.entries()) {
    const names = path.split("/");
    let folder = root;
    for (const name of names.slice(0, -1)) folder = folder[name] ??= {};
    const fromRoot = (included) => posix.join(path, "..", included);
    folder[names.at(-1)] = texts[at].replace(/(?<=#include ")\.\.[^"]+/g, fromRoot);
  }
  return root;
}

async function compile(options) {
  setFlagsFromString("--liftoff-only"); // Optimising the compiler itself takes four times as long as running it.
  const { runClang, runLLVM } = await import("@yowasp/clang");
  await runLLVM(null, {}, { fetchProgress() {} }); // Loads the compiler without a word.
  const { module } = await runClang(["clang", ...options, "-o", "module"], fileTree()).catch(() => {
    process.exit(1); // The compiler has said why.
  });
  return Buffer.from(module);
}

for (const [name, { sources, exports, heapBytes }] of Object.entries(MODULES)) {
  const linking = [`-Wl,--initial-heap=${heapBytes}`, ...exports.map((each) => `-Wl,--export=${each}`)];
  const options = [...FLAGS, ...linking, ...paths.filter((path) => sources.test(path))];
  const hash = createHash("sha256").update(JSON.stringify([options, paths, texts]));
  const heading = `// Built from native/ at ${hash.digest("hex")}.\n`;
  const output = new URL(`${name}-module.js`, OUTPUT);
  if (existsSync(output) && readFileSync(output, "utf8").startsWith(heading)) continue;
  const module = await compile(options);
  const aside = new URL(`${name}.${process.pid}.part`, OUTPUT);
  mkdirSync(OUTPUT, { recursive: true });
  writeFileSync(aside, `${heading}export default "${module.toString("base64")}";\n`);
  renameSync(aside, output);
}
