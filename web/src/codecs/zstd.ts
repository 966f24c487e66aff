import { ZSTDDecoder } from "zstddec";
import { viewOf } from "../reader/container.js";

const MAGIC = 0xfd2fb528;
const RUN_BLOCK = 1;

/** Decodes exactly one frame of exactly `size` bytes, or returns null. */
export type Inflate = (frame: Uint8Array, size: number) => Uint8Array | null;

export async function startZstd(): Promise<Inflate> {
  const decoder = new ZSTDDecoder();
  await decoder.init();
  return (frame, size) => {
    if (declaredSize(frame) !== size) return null;
    const plain = decoder.decode(frame, size);
    return plain.length === size ? plain : null;
  };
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
