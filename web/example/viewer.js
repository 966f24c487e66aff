// Opens a dropped .rig file, lists its clips and plays them.

import { RigLoader } from "rigc/three";
import { LoadingManager } from "three";
import { Stage } from "./stage.js";

const [title, status, clips] = ["title", "status", "clips"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const picker = /** @type {HTMLInputElement} */ (document.getElementById("files"));
let latestRequest = 0;

/** @param {string} text */
function say(text, failed = false) {
  status.textContent = text;
  status.classList.toggle("failed", failed);
}

/**
 * @param {File[]} files An artifact, and its images if they are external.
 * @param {Stage} stage
 */
async function open(files, stage) {
  const file = files.find(({ name }) => /\.rig$/i.test(name)) ?? files[0];
  if (!file) return;
  const request = ++latestRequest;
  const addresses = new Map(files.map((each) => [each.name, URL.createObjectURL(each)]));
  const manager = new LoadingManager().setURLModifier((url) => addresses.get(url.replace(/.*\//, "")) ?? "data:,");
  say(`Opening ${file.name}`);
  try {
    const rig = await new RigLoader(manager).parseAsync(await file.arrayBuffer(), "dropped:");
    if (request !== latestRequest) return;
    const { triangles, joints } = rig.artifact.meta.census;
    title.textContent = file.name;
    stage.show(rig);
    listClips(rig.animations, stage);
    say(`${triangles.toLocaleString()} triangles, ${joints} joints\n${file.size.toLocaleString()} bytes`);
  } catch (error) {
    const { message, cause } = /** @type {Error} */ (error);
    const hint =
      cause instanceof Error && cause.message.includes("dropped:") ? "\nDrop its images together with it." : "";
    if (request === latestRequest) say(`${file.name} cannot be opened.\n${message}${hint}`, true);
  } finally {
    for (const address of addresses.values()) URL.revokeObjectURL(address);
  }
}

/**
 * @param {import("three").AnimationClip[]} animations
 * @param {Stage} stage
 */
function listClips(animations, stage) {
  const buttons = [null, ...animations].map((clip) => {
    const button = document.createElement("button");
    button.textContent = clip ? `${clip.name} (${clip.duration.toFixed(2)} s)` : "Rest pose";
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === button));
      stage.play(clip);
    };
    return button;
  });
  clips.replaceChildren(...buttons);
  (buttons[1] ?? buttons[0]).click();
}

try {
  const stage = new Stage(/** @type {HTMLCanvasElement} */ (document.getElementById("view")));
  picker.onchange = () => {
    open([...(picker.files ?? [])], stage);
    picker.value = ""; // So that the same file can be opened again once it has changed.
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    open([...(event.dataTransfer?.files ?? [])], stage);
  };
  say("Drop a .rig file anywhere on this page.");
} catch (error) {
  say(`This page needs WebGL 2. ${error}`, true);
}
