// Opens dropped or picked files and folders, lists their artifacts and shows one.

import { byId } from "./elements.js";
import { artifactsAmong, dropped, missingArtifacts, picked } from "./files.js";
import { ktx2LoaderFor, loadRig } from "./loading.js";
import { showModel } from "./model.js";
import { Stage } from "./stage.js";
import { counted, summaryOf } from "./summary.js";

/** @typedef {import("./files.js").Given} Given */

const canvas = byId("view", HTMLCanvasElement);
const status = byId("status", HTMLElement);
const list = byId("artifacts", HTMLSelectElement);

/** @param {string} text */
function say(text, failed = false) {
  status.textContent = text;
  status.classList.toggle("failed", failed);
  byId("sidebar", HTMLElement).scrollTop = 0;
}

/** @param {string[]} paths */
function sayMissing(paths) {
  const note = byId("missing", HTMLElement);
  const what = `${counted(paths.length, "artifact")} of the manifest did not arrive, starting with ${paths[0]}.`;
  note.textContent = paths.length ? `${what} A browser may leave some names out of a drop: try Open folder.` : "";
  note.hidden = !paths.length;
}

class Viewer {
  #stage = new Stage(canvas);
  #ktx2Loader = ktx2LoaderFor(this.#stage.renderer);
  /** @type {((seconds: number) => void) | undefined} */
  #advance;
  #latestRequest = 0;

  constructor() {
    let previous = 0;
    this.#stage.renderer.setAnimationLoop((milliseconds) => {
      this.#advance?.((milliseconds - previous) / 1000);
      previous = milliseconds;
      this.#stage.draw();
    });
  }

  resetView() {
    this.#stage.orbit.reset();
  }

  /** @param {Given[] | Promise<Given[]>} found */
  take(found) {
    const checked = Promise.resolve(found).then(async (given) => ({ given, missing: await missingArtifacts(given) }));
    this.#attempt("the files", checked, ({ given, missing }) => {
      sayMissing(missing);
      const artifacts = artifactsAmong(given);
      if (!artifacts.length) throw new Error("None of them is a .rig file.");
      list.replaceChildren(...artifacts.map(({ path }) => new Option(path)));
      list.hidden = artifacts.length < 2;
      list.onchange = () => this.#open(artifacts[list.selectedIndex].file, given);
      this.#open(artifacts[0].file, given);
    });
  }

  /**
   * @param {File} file
   * @param {Given[]} given
   */
  #open(file, given) {
    this.#attempt(file.name, loadRig(file, given, this.#ktx2Loader), (rig) => {
      this.#advance = showModel(rig, this.#stage);
      byId("title", HTMLElement).textContent = file.name;
      say(`${summaryOf(rig.artifact)}\n${counted(file.size, "byte")}`);
    });
  }

  /**
   * Uses the result of some work, or says why not, unless the user has asked for something else meanwhile.
   * @template T
   * @param {string} subject
   * @param {T | Promise<T>} work
   * @param {(result: T) => void} use
   */
  async #attempt(subject, work, use) {
    const request = ++this.#latestRequest;
    say(`Opening ${subject}`);
    try {
      const result = await work;
      if (request === this.#latestRequest) use(result);
    } catch (error) {
      if (request === this.#latestRequest)
        say(`Cannot open ${subject}.\n${/** @type {Error} */ (error).message}`, true);
    }
  }
}

/** @param {Viewer} viewer */
function listen(viewer) {
  for (const picker of ["files", "folder"].map((id) => byId(id, HTMLInputElement))) {
    picker.onchange = () => {
      viewer.take(picked(picker));
      picker.value = ""; // So that the same file can be opened again once it has changed.
    };
  }
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer?.types.includes("Files")) viewer.take(dropped(event.dataTransfer));
  };
  byId("reset-view", HTMLButtonElement).onclick = () => viewer.resetView();
  document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
    if (key.toLowerCase() === "r" && !ctrlKey && !metaKey && target !== list) viewer.resetView();
  });
  // A button that the pointer has pressed would keep the focus, and take the Space that is meant to pause.
  document.onclick = ({ target, detail: clicks }) => {
    const control = /** @type {Element} */ (target).closest("button, summary, .button");
    if (!clicks || !control) return;
    // A label hands the focus to its input only after this event. By then the user may have moved it on.
    setTimeout(() => {
      const focused = /** @type {HTMLElement} */ (document.activeElement);
      if (control.contains(focused)) focused.blur();
    });
  };
  for (const type of ["webglcontextlost", "webglcontextrestored"]) {
    canvas.addEventListener(type, () =>
      byId("lost", HTMLElement).toggleAttribute("hidden", type !== "webglcontextlost"),
    );
  }
}

try {
  listen(new Viewer());
  say("Drop .rig files or an output folder anywhere on this page.");
} catch (error) {
  say(`This page needs WebGL 2. ${error}`, true);
}
