// The decoder of native/engine/zstd. It keeps nothing between frames, so one instance serves every artifact.

import { viewOf } from "../reader/container.js";
import { compileModule, outOfMemory, view } from "./wasm.js";
import base64 from "./zstd-module.js";

const MAGIC = 0xfd2fb528;
const RUN_BLOCK = 1;
const SLACK_BYTES = 16; // ZSTD_SLACK in C.
const PAGE_BYTES = 65_536;

/** Decodes exactly one frame of exactly `size` bytes, or returns null. The result is valid until the next call. */
export type Inflate = (frame: Uint8Array, size: number) => Uint8Array | null;

interface Exports {
  memory: WebAssembly.Memory;
  first_free_byte(): number;
  inflate(plain: number, size: number, frame: number, frameSize: number): boolean;
}

const started = compileModule(base64).then((module) => WebAssembly.instantiate(module));

export async function startZstd(): Promise<Inflate> {
  const zstd = (await started).exports as unknown as Exports;
  return (frame, size) => {
    if (declaredSize(frame) !== size) return null;
    const at = zstd.first_free_byte();
    const plain = at + frame.length;
    reserve(zstd.memory, plain + size + SLACK_BYTES);
    view(zstd, at, frame.length).set(frame);
    return zstd.inflate(plain, size, at, frame.length) ? view(zstd, plain, size) : null;
  };
}

function reserve(memory: WebAssembly.Memory, bytes: number): void {
  try {
    if (bytes > memory.buffer.byteLength) memory.grow(Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES));
  } catch {
    outOfMemory();
  }
}

/** The decoded size in the header (RFC 8878, 3.1.1), or null unless the bytes are one frame and nothing else. */
export function declaredSize(frame: Uint8Array): number | null {
  if (frame.length < 6 || viewOf(frame).getUint32(0, true) !== MAGIC) return null;
  const descriptor = frame[4];
  const singleSegment = (descriptor >> 5) & 1;
  const sizeBytes = [singleSegment, 2, 4, 8][descriptor >> 6];
  const sizeAt = 6 - singleSegment + [0, 1, 2, 4][descriptor & 3];
  let at = sizeAt + sizeBytes;
  for (let last = 0; !last; ) {
    if (at + 3 > frame.length) return null;
    const block = littleEndian(frame, at, 3);
    last = block & 1;
    at += 3 + (((block >> 1) & 3) === RUN_BLOCK ? 1 : block >> 3);
  }
  const checksumBytes = descriptor & 4;
  if (sizeBytes === 0 || at + checksumBytes !== frame.length) return null;
  return littleEndian(frame, sizeAt, sizeBytes) + (sizeBytes === 2 ? 256 : 0);
}

function littleEndian(bytes: Uint8Array, start: number, length: number): number {
  return bytes.subarray(start, start + length).reduceRight((value, byte) => value * 256 + byte, 0);
}
