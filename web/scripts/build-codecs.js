// Compiles the C runtime's compact codecs into dist/codecs/module.js, as WebAssembly in base64, which every bundler takes.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { setFlagsFromString } from "node:v8";

const NATIVE = new URL("../../native/", import.meta.url);
const OUTPUT = new URL("../dist/codecs/module.js", import.meta.url);
const FOLDERS = ["common", "reader", "engine/codecs", "engine/wasm"];
const EXPORTS = ["malloc", "codecs_start", "codecs_enter", "codecs_decode"];
const FLAGS = [
  ...["-std=c11", "-I.", "-DRIG_ENGINE", "-O2", "-ffp-contract=off", "-fno-math-errno", "-Wall", "-Wextra", "-Werror"],
  ...["-fno-inline-functions", "-fno-unroll-loops"], // Less code for a browser to fetch and to compile.
  ...["-nostartfiles", "-Wl,--no-entry,--strip-all,--import-undefined"],
  ...EXPORTS.map((name) => `-Wl,--export=${name}`),
];

// The files of stored_* are the C readers' checks, which the JavaScript reader makes for itself.
const paths = FOLDERS.flatMap((folder) => readdirSync(new URL(folder, NATIVE)).map((name) => `${folder}/${name}`))
  .filter((path) => /\.[ch]$/.test(path) && !path.includes("/stored_"))
  .sort();
const texts = paths.map((path) => readFileSync(new URL(path, NATIVE), "utf8"));
const hash = createHash("sha256").update(JSON.stringify([FLAGS, paths, texts]));
const heading = `// Built from native/ at ${hash.digest("hex")}.\n`;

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

if (!existsSync(OUTPUT) || !readFileSync(OUTPUT, "utf8").startsWith(heading)) {
  setFlagsFromString("--liftoff-only"); // Optimising the compiler itself takes four times as long as running it.
  const { runClang, runLLVM } = await import("@yowasp/clang");
  await runLLVM(null, {}, { fetchProgress() {} }); // Loads the compiler without a word.
  const sources = paths.filter((path) => path.endsWith(".c") && !path.startsWith("common/"));
  const { module } = await runClang(["clang", ...FLAGS, ...sources, "-o", "module"], fileTree()).catch(() => {
    process.exit(1); // The compiler has said why.
  });
  const aside = new URL(`module.${process.pid}.part`, OUTPUT);
  mkdirSync(new URL(".", OUTPUT), { recursive: true });
  writeFileSync(aside, `${heading}export default "${Buffer.from(module).toString("base64")}";\n`);
  renameSync(aside, OUTPUT);
}
