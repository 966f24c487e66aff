// Loads an artifact from the files that the user gave, with nothing fetched from anywhere else.

import { RigLoader } from "rigc/three";
import { LoadingManager } from "three";
import transcoderScript from "three/addons/libs/basis/basis_transcoder.js" with { type: "text" };
import transcoderBinary from "three/addons/libs/basis/basis_transcoder.wasm" with { type: "bytes" };
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

const GIVEN = "given:"; // Stands for the artifact's folder.

/**
 * A page in a local folder may not fetch its neighbours, so the transcoder is in the bundle.
 * @param {import("three").WebGLRenderer} renderer
 */
export function ktx2LoaderFor(renderer) {
  const manager = new LoadingManager().setURLModifier((url) =>
    URL.createObjectURL(new Blob([url.endsWith(".wasm") ? transcoderBinary : transcoderScript])),
  );
  return new KTX2Loader(manager).detectSupport(renderer);
}

/**
 * @param {File} artifact
 * @param {import("./files.js").Given[]} given An image is named by its hash, so its folder does not matter.
 * @param {KTX2Loader} ktx2Loader
 */
export async function loadRig(artifact, given, ktx2Loader) {
  /** @type {string[]} */
  const addresses = [];
  const manager = new LoadingManager().setURLModifier((url) => {
    const image = given.find(({ file }) => url.endsWith(`/${file.name}`));
    if (!image) return "data:,";
    addresses.unshift(URL.createObjectURL(image.file));
    return addresses[0];
  });
  try {
    return await new RigLoader(manager).setKTX2Loader(ktx2Loader).parseAsync(await artifact.arrayBuffer(), GIVEN);
  } catch (error) {
    const { cause } = /** @type {Error} */ (error);
    if (!(cause instanceof Error && cause.message.includes(GIVEN))) throw error;
    throw new Error("Its images are files of their own. Drop the images folder with it, or the whole output folder.");
  } finally {
    for (const address of addresses) URL.revokeObjectURL(address);
  }
}
