// The page's side of benchmarks/textures.py.

import { RigLoader } from "rigc/three";
import { WebGLRenderer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { ktx2LoaderFor } from "../example/loading.js";

const renderer = new WebGLRenderer();
const ktx2Loader = ktx2LoaderFor(renderer);
const LOADERS = { rig: new RigLoader(), glb: new GLTFLoader() };

/** Uploads a file's textures. Gives their bytes, and those that they would take as RGBA with mips. */
globalThis.textureBytes = async (kind, base64) => {
  const file = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  const { scene } = await LOADERS[kind].setKTX2Loader(ktx2Loader).parseAsync(file.buffer, "");
  const textures = new Map();
  scene.traverse(({ material }) => {
    for (const value of Object.values(material ?? {})) if (value?.isTexture) textures.set(value.source, value);
  });
  let [bytes, asRgba] = [0, 0];
  for (const texture of textures.values()) {
    renderer.initTexture(texture);
    const plain = Math.round((texture.image.width * texture.image.height * 16) / 3);
    asRgba += plain;
    bytes += texture.isCompressedTexture ? texture.mipmaps.reduce((sum, { data }) => sum + data.byteLength, 0) : plain;
  }
  const error = renderer.getContext().getError();
  if (error) throw new Error(`WebGL error ${error}`);
  return [bytes, asRgba];
};
