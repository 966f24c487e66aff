// A slider for each morph target. It follows the clip until it is moved, and then holds its weight.

import { byId, make } from "./elements.js";

const section = byId("morphs", HTMLDetailsElement);

/**
 * Returns a function that shows the present weights.
 * @param {import("rigc/three").Rig} rig
 * @param {import("./player.js").Player} player
 */
export function bindMorphs(rig, player) {
  /** @type {(() => void)[]} */
  const updates = [];
  const groups = [...morphedNodes(rig)].map(([node, meshes]) => {
    const weightsOfMeshes = meshes.map((mesh) => mesh.morphTargetInfluences ?? []);
    const [weights] = weightsOfMeshes;
    const names = new Map(Object.entries(meshes[0].morphTargetDictionary ?? {}).map(([name, at]) => [at, name]));
    const rows = weights.map((_, target) => {
      const slider = make("input", { type: "range", min: "0", max: "1", step: "0.01" });
      const shown = make("span", { ariaHidden: "true" });
      slider.oninput = () => player.holdMorph(weightsOfMeshes, target, slider.valueAsNumber);
      updates.push(() => {
        slider.valueAsNumber = weights[target];
        shown.textContent = weights[target].toFixed(2);
      });
      return make("label", {}, make("span", {}, names.get(target) || String(target)), slider, shown);
    });
    return make("fieldset", {}, make("legend", {}, rig.artifact.nodes[node].name ?? `node ${node}`), ...rows);
  });
  byId("morph-sliders", HTMLElement).replaceChildren(...groups);
  byId("reset-morphs", HTMLButtonElement).onclick = () => player.releaseMorphs();
  section.hidden = !groups.length;
  section.open = !rig.animations.length;
  section.ontoggle = show;

  function show() {
    if (section.open) for (const update of updates) update();
  }
  return show;
}

/**
 * The meshes of each node that has morph targets. They share its weights.
 * @param {import("rigc/three").Rig} rig
 */
function morphedNodes({ artifact, meshes }) {
  /** @type {Map<number, import("three").Mesh[]>} */
  const nodes = new Map();
  for (const [draw, { node }] of artifact.draws.entries()) {
    if (meshes[draw].morphTargetInfluences?.length) nodes.set(node, [...(nodes.get(node) ?? []), meshes[draw]]);
  }
  return nodes;
}
