// The Python implementation, which the tests take their expected values from.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const GOLDEN = path.join(ROOT, "golden", "artifacts");
const SHARED = process.env.RIGC_SHARED ?? path.join(ROOT, "..", "shared");
const PYTHON =
  process.env.RIGC_PYTHON ?? path.join(ROOT, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python");

export function golden(name) {
  return fs.readFileSync(path.join(GOLDEN, `${name}.rig`));
}

export function python(...args) {
  const PYTHONPATH = [path.join(ROOT, "tests"), path.join(ROOT, "web", "tests")].join(path.delimiter);
  const env = { ...process.env, PYTHONPATH, OPENBLAS_NUM_THREADS: "1" };
  const { status, error, stdout, stderr } = spawnSync(PYTHON, args, { cwd: ROOT, env, encoding: "utf8" });
  if (status !== 0) throw error ?? new Error(stdout + stderr);
  return stdout;
}

/** Runs a script of tests/reference, which writes `index.json` and the files that it names into a new folder. */
export function reference(script, ...args) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rigc-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true }));
  python("-m", `reference.${script}`, folder, ...args);
  const read = (name) => new Uint8Array(fs.readFileSync(path.join(folder, name)));
  return { index: JSON.parse(fs.readFileSync(path.join(folder, "index.json"), "utf8")), read };
}

/** Options for a test that needs the corpus: it skips without it, except under CI, where it then fails. */
export const needsCorpus = { skip: !fs.existsSync(SHARED) && !process.env.CI && `${SHARED} is absent` };
