// The page's side of benchmarks/uploads.py: draws a model once, and counts what three.js allocates in WebGL for it.

import { RigLoader } from "rigc/three";
import { BoxGeometry, Mesh, MeshStandardMaterial, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

const renderer = new WebGLRenderer();
renderer.setSize(8, 8);
const gl = renderer.getContext();
const TEXEL_BYTES = { [gl.RGBA8]: 4, [gl.SRGB8_ALPHA8]: 4, [gl.RGBA32F]: 16 };
let counts;

function watch(name, count) {
  const original = gl[name].bind(gl);
  gl[name] = (...values) => {
    if (counts) count(...values);
    return original(...values);
  };
}

function countStorage(_, levels, format, width, height, layers = 1) {
  // A compressed format is counted by the blocks that follow.
  for (let level = 0; level < levels; level++) {
    counts.textures += (TEXEL_BYTES[format] ?? 0) * Math.max(width >> level, 1) * Math.max(height >> level, 1) * layers;
  }
}

watch("bufferData", (_, data) => (counts.buffers += data.byteLength));
watch("drawElements", (_, indices) => counts.draws.push(indices / 3));
watch("texStorage2D", countStorage);
watch("texStorage3D", countStorage);
watch("compressedTexSubImage2D", (...values) => (counts.textures += values[7].byteLength));

function draw(object) {
  object.traverse((each) => (each.frustumCulled = false));
  renderer.render(new Scene().add(object), new PerspectiveCamera());
}

draw(new Mesh(new BoxGeometry(), new MeshStandardMaterial())); // For the tables that three.js itself needs.

let ktx2 = null;
/** `files` has the base64 of the transcoder's two files, by their paths under basis/. */
globalThis.setTranscoder = (files) => {
  ktx2 = new KTX2Loader().setTranscoderPath("basis/").detectSupport(renderer);
  ktx2.manager.setURLModifier((url) => (files[url] ? `data:application/octet-stream;base64,${files[url]}` : url));
};

/** Bytes of `buffers` and of `textures`, and the triangles of the `draws`. `kind` is "rig" or "gltf". */
globalThis.uploads = async (kind, base64, level) => {
  const loader = kind === "rig" ? new RigLoader() : new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  const file = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  const { scene } = await loader.setKTX2Loader(ktx2).parseAsync(file.buffer, "");
  scene.level = level;
  counts = { buffers: 0, textures: 0, draws: [] };
  draw(scene);
  return counts;
};
