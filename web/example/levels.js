// The choice of the level of detail. Left to itself, the loader chooses by the error in pixels.

import { byId } from "./elements.js";
import { counted } from "./summary.js";

const choice = byId("level", HTMLSelectElement);

/**
 * Returns a function that shows which level the loader last chose.
 * @param {import("rigc/three").Rig} rig
 * @param {import("./stage.js").Stage} stage
 */
export function bindLevels({ scene, artifact }, stage) {
  const automatic = new Option("Automatic level");
  const full = new Option(`Full: ${counted(artifact.meta.census.triangles, "triangle")}`);
  const coarser = artifact.levels.map(({ error, indices }, at) => {
    const triangles = indices.reduce((sum, list) => sum + list.length / 3, 0);
    return new Option(`Level ${at + 1}: ${counted(triangles, "triangle")}, ${distanceText(error)}`);
  });
  choice.replaceChildren(automatic, full, ...coarser);
  choice.hidden = !coarser.length;
  choice.onchange = () => {
    scene.level = automatic.selected ? null : choice.selectedIndex - 1;
    stage.redraw();
  };
  return () => {
    const drawn = scene.drawnLevel ? `level ${scene.drawnLevel}` : "full";
    const text = scene.level === null ? `Automatic: ${drawn}` : "Automatic";
    if (automatic.text !== text) automatic.text = text;
  };
}

/** @param {number} metres */
function distanceText(metres) {
  const [amount, unit] = metres < 1 ? [metres * 1000, "mm"] : [metres, "m"];
  return `${Number(amount.toPrecision(3))} ${unit}`;
}
