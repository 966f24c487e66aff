// The bar under the canvas: pause, stepping, the time and the speed, and their keys.

import { byId } from "./elements.js";

const bar = byId("transport", HTMLFieldSetElement);
const pause = byId("pause", HTMLButtonElement);
const time = byId("time", HTMLInputElement);
const clock = byId("clock", HTMLElement);
const speed = byId("speed", HTMLSelectElement);

const USES_SPACE = "button, select, summary, [type=checkbox], [type=file]";
/** @type {Record<string, 1 | -1>} */
const STEP_KEYS = { ",": -1, ".": 1 };
/** @type {Record<string, 1 | -1>} */
const SLIDER_KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/**
 * Hands the bar to a player. Returns a function that shows the player's state.
 * @param {import("./player.js").Player} player
 */
export function bindTransport(player) {
  player.speed = Number(speed.value);
  speed.onchange = () => {
    player.speed = Number(speed.value);
  };
  pause.onclick = () => {
    player.paused = !player.paused;
    show();
  };
  byId("step-back", HTMLButtonElement).onclick = () => player.step(-1);
  byId("step-on", HTMLButtonElement).onclick = () => player.step(1);
  time.onpointerdown = () => {
    player.paused = true; // Or the clip would pull the thumb from under a pointer that rests on it.
    show();
  };
  time.oninput = () => {
    player.paused = true;
    player.seek(time.valueAsNumber);
  };
  document.onkeydown = (event) => {
    if (bar.disabled || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = /** @type {Element} */ (event.target);
    const way = STEP_KEYS[event.key] ?? (target === time ? SLIDER_KEYS[event.key] : undefined);
    if (way) player.step(way);
    else if (event.key === " " && !target.matches(USES_SPACE)) pause.click();
    else return;
    event.preventDefault();
  };

  function show() {
    const words = player.clip ? `${player.time.toFixed(2)} / ${player.duration.toFixed(2)} s` : "";
    const label = player.paused ? "Play" : "Pause";
    bar.disabled = !player.duration;
    if (pause.textContent !== label) pause.textContent = label; // A new text node under the pointer loses a click.
    time.max = String(player.duration || 1);
    time.valueAsNumber = player.time;
    time.ariaValueText = words;
    clock.textContent = words;
  }
  return show;
}
