// Puts a loaded model on the stage, and hands it the page's controls.

import { byId, make } from "./elements.js";
import { Framing } from "./framing.js";
import { bindLevels } from "./levels.js";
import { bindMorphs } from "./morphs.js";
import { Player } from "./player.js";
import { bindTransport } from "./transport.js";

const skeleton = byId("skeleton", HTMLInputElement);
const travels = byId("root-motion", HTMLInputElement);

/**
 * Returns what to call before each frame, with the seconds since the last.
 * @param {import("rigc/three").Rig} rig
 * @param {import("./stage.js").Stage} stage
 */
export function showModel(rig, stage) {
  /** @type {Framing | null} */
  let framing = null;
  const player = new Player(rig, () => {
    if (framing) stage.orbit.frame(framing.view());
    showTime();
    showMorphs();
  });
  const showTime = bindTransport(player);
  const showMorphs = bindMorphs(rig, player);
  const showLevel = bindLevels(rig, stage);

  /** @param {import("three").AnimationClip | null} clip */
  function choose(clip) {
    byId("root-motion-label", HTMLElement).hidden = !clip?.userData.rootMotion;
    framing = null;
    player.travels = travels.checked;
    player.choose(clip);
    framing = new Framing(rig, player);
    player.seek(0);
    stage.showGround(framing.travel, framing.view().radius / 2);
  }

  stage.show(rig);
  bindSkeleton(rig, stage);
  listClips(rig.animations, choose);
  travels.onchange = () => choose(player.clip);
  stage.orbit.reset();
  byId("view-tools", HTMLElement).hidden = false;
  return (/** @type {number} */ seconds) => {
    player.advance(seconds);
    showLevel();
  };
}

/**
 * @param {import("rigc/three").Rig} rig
 * @param {import("./stage.js").Stage} stage
 */
function bindSkeleton({ meshes }, stage) {
  if (skeleton.disabled) skeleton.checked = false; // The last model had only bones; the user did not ask for them.
  skeleton.disabled = !meshes.length;
  skeleton.checked ||= skeleton.disabled;
  skeleton.onchange = () => stage.showSkeleton(skeleton.checked);
  stage.showSkeleton(skeleton.checked);
}

/**
 * Radio buttons are one stop for Tab however many clips there are, and leave Space free to pause.
 * @param {import("three").AnimationClip[]} animations
 * @param {(clip: import("three").AnimationClip | null) => void} choose
 */
function listClips(animations, choose) {
  const first = animations[0] ?? null;
  const labels = [null, ...animations].map((clip) => {
    const radio = make("input", { type: "radio", name: "clip", className: "unseen", checked: clip === first });
    radio.onchange = () => choose(clip);
    const words = clip ? [`${clip.name} `, make("small", {}, `(${clip.duration.toFixed(2)} s)`)] : ["Rest pose"];
    return make("label", {}, radio, ...words);
  });
  byId("clips", HTMLElement).replaceChildren(...labels);
  choose(first);
}
