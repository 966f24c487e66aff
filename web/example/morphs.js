// A slider for each morph target. It follows the clip until it is moved, and then holds its weight.

import { byId, make } from "./elements.js";

/** @typedef {{ weights: number[], target: number }} Morph A place in a mesh's morph weights. */

const section = byId("morphs", HTMLDetailsElement);

/**
 * Returns a function that shows the present weights.
 * @param {import("rigc/three").Rig} rig
 * @param {import("./player.js").Player} player
 */
export function bindMorphs(rig, player) {
  const rows = [...morphsByName(rig)].map(([name, morphs]) => {
    const slider = make("input", { type: "range", min: "0", max: "1", step: "0.01" });
    const shown = make("span", { ariaHidden: "true" });
    slider.oninput = () => player.holdMorphs(morphs, slider.valueAsNumber);
    return { morphs, slider, shown, label: make("label", {}, make("span", {}, name), slider, shown) };
  });
  byId("morph-sliders", HTMLElement).replaceChildren(...rows.map(({ label }) => label));
  byId("reset-morphs", HTMLButtonElement).onclick = () => player.releaseMorphs();
  section.hidden = !rows.length;
  section.open = !rig.animations.length;
  section.ontoggle = show;

  function show() {
    for (const { morphs, slider, shown } of section.open ? rows : []) {
      const weight = morphs.map(({ weights, target }) => weights[target]).find(Boolean) ?? 0;
      slider.valueAsNumber = weight;
      shown.textContent = weight.toFixed(2);
    }
  }
  return show;
}

/**
 * Targets with one name are one shape, such as a smile in both the face and the teeth.
 * @param {import("rigc/three").Rig} rig
 */
function morphsByName({ artifact, meshes, nodes }) {
  /** @type {Map<string, Morph[]>} */
  const morphs = new Map();
  for (const [draw, { node }] of artifact.draws.entries()) {
    const { morphTargetInfluences: weights = [], morphTargetDictionary = {} } = meshes[draw];
    const names = new Map(Object.entries(morphTargetDictionary).map(([name, target]) => [target, name]));
    for (const target of weights.keys()) {
      const given = names.get(target); // three.js names a target without a name by its index.
      const name = given && given !== String(target) ? given : `${nodes[node]?.name} ${target}`;
      morphs.set(name, [...(morphs.get(name) ?? []), { weights, target }]);
    }
  }
  return morphs;
}
