/** The WebAssembly module of native/engine/wasm/zstd.c, in base64. scripts/build-codecs.js writes it. */
declare const base64: string;
export default base64;
