// What TypeScript does not know: a method of Chromium's, and what the bundler makes of the transcoder's files.

interface DataTransferItem {
  getAsFileSystemHandle?(): Promise<FileSystemHandle>;
}

declare module "three/addons/libs/basis/basis_transcoder.js" {
  const text: string;
  export default text;
}

declare module "three/addons/libs/basis/basis_transcoder.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
