// The codecs of `--tolerance` (docs/codecs.md): those of the C runtime, as WebAssembly. JavaScript is slow until its
// engine has watched it run, which is too late for a first load. Nothing here is loaded for an exact artifact.

import { MeshoptDecoder } from "meshoptimizer/decoder";
import { malformed } from "../errors.js";
import { ROWS, TAGS, type Tag } from "../layout.js";
import type { Sections } from "../model.js";
import type { Entry } from "../reader/container.js";
import base64 from "./compact-module.js";
import { compileModule, outOfMemory, view } from "./wasm.js";
import { declaredSize, type Inflate } from "./zstd.js";

const SPARE_BYTES = 1_024; // That a payload may hold beyond its share.

/** Addresses in `memory`, sizes in bytes, and a section's id, which is its place in TAGS, are all numbers. */
interface Exports {
  memory: WebAssembly.Memory;
  malloc(bytes: number): number;
  codecs_start(): number;
  codecs_enter(state: number, id: number, rows: number, bytes: number): void;
  /** Returns 0, or the address of words that say what is wrong. */
  codecs_decode(
    rows: number,
    bytes: number,
    state: number,
    id: number,
    codec: number,
    at: number,
    size: number,
  ): number;
}

const compiled = compileModule(base64);

/** For one artifact, with a memory of its own: a damaged file cannot spoil the next. */
export class CompactDecoder {
  readonly #sections: Sections;
  readonly #inflate: Inflate;
  readonly #codecs: Exports;
  readonly #state: number;
  readonly #entered = new Set<Tag>(["META", "IMGS"]); // No codec reads these two.

  private constructor(sections: Sections, inflate: Inflate, codecs: Exports) {
    this.#sections = sections;
    this.#inflate = inflate;
    this.#codecs = codecs;
    this.#state = codecs.codecs_start();
  }

  /** `sections` must hold each section, with its indices checked, before the next is decoded. */
  static async start(sections: Sections, inflate: Inflate): Promise<CompactDecoder> {
    const [module] = await Promise.all([compiled, MeshoptDecoder.ready]);
    const decode_indices = (indices: number, count: number, bytes: number, size: number) =>
      decodeIndices(view(codecs, indices, 4 * count), count, view(codecs, bytes, size));
    const codecs = (await WebAssembly.instantiate(module, { env: { decode_indices } })).exports as unknown as Exports;
    return new CompactDecoder(sections, inflate, codecs);
  }

  decode({ tag, codec, payload, decodedBytes }: Entry): Sections[Tag] {
    const content = tag === "WGTS" ? payload : this.#contentOf(payload, decodedBytes);
    if (!content) malformed(`${tag} is not one zstd frame of a size that it may have`);
    this.#enterEarlier();
    const [codecs, id] = [this.#codecs, TAGS.indexOf(tag)];
    const [rows, at] = [this.#allocate(decodedBytes), this.#copyIn(content)];
    const fault = codecs.codecs_decode(rows, decodedBytes, this.#state, id, codec, at, content.length);
    if (fault) refuseFor(tag, textAt(codecs, fault));
    this.#enter(tag, rows, decodedBytes);
    return new ROWS[tag][0](view(codecs, rows, decodedBytes).slice().buffer);
  }

  #contentOf(payload: Uint8Array, decodedBytes: number): Uint8Array | null {
    const size = declaredSize(payload);
    return size && size <= 8 * decodedBytes + SPARE_BYTES ? this.#inflate(payload, size) : null;
  }

  /** Those that were stored in a plain codec. */
  #enterEarlier(): void {
    for (const tag of TAGS) {
      const { buffer, byteOffset, byteLength } = this.#sections[tag];
      if (!byteLength || this.#entered.has(tag)) continue;
      this.#enter(tag, this.#copyIn(new Uint8Array(buffer, byteOffset, byteLength)), byteLength);
    }
  }

  #enter(tag: Tag, rows: number, bytes: number): void {
    this.#codecs.codecs_enter(this.#state, TAGS.indexOf(tag), rows, bytes);
    this.#entered.add(tag);
  }

  #allocate(bytes: number): number {
    const address = this.#codecs.malloc(bytes);
    if (!address) outOfMemory();
    return address;
  }

  #copyIn(bytes: Uint8Array): number {
    const address = this.#allocate(bytes.length);
    view(this.#codecs, address, bytes.length).set(bytes);
    return address;
  }
}

function refuseFor(tag: Tag, fault: string): never {
  return fault === "out of memory" ? outOfMemory() : malformed(`${tag} cannot be decoded: it ${fault}`);
}

function textAt({ memory }: Exports, address: number): string {
  const rest = new Uint8Array(memory.buffer, address);
  return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
}

function decodeIndices(indices: Uint8Array, count: number, bytes: Uint8Array): boolean {
  try {
    MeshoptDecoder.decodeIndexBuffer(indices, count, 4, bytes);
    return true;
  } catch {
    return false;
  }
}
