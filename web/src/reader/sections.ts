// Decodes a section once its size is known to be the one that the sections before it call for.

import type { CompactDecoder } from "../codecs/compact.js";
import type { Inflate } from "../codecs/zstd.js";
import { malformed, refuse } from "../errors.js";
import { ROWS, TAGS, type Tag } from "../layout.js";
import type { Sections } from "../model.js";
import type { Entry } from "./container.js";

const RAW = 0;
const ZSTD = 1;
const PLANES = 2;
const LAST_CODEC = 14;

export class SectionReader {
  /** What has been read so far. */
  readonly decoded = Object.fromEntries(TAGS.map((tag) => [tag, new ROWS[tag][0](0)])) as Sections;
  readonly #unread: Map<Tag, Entry>;
  #inflate?: Inflate;
  #compact?: CompactDecoder;

  private constructor(entries: Map<Tag, Entry>) {
    this.#unread = new Map(entries);
  }

  /** Loads the decoders that these sections need, and no others. */
  static async open(entries: Map<Tag, Entry>): Promise<SectionReader> {
    const reader = new SectionReader(entries);
    const highest = Math.max(...Array.from(entries.values(), (entry) => entry.codec));
    const [inflate, compact] = await Promise.all([
      highest > RAW ? import("../codecs/zstd.js").then((zstd) => zstd.startZstd()) : undefined,
      highest > PLANES ? import("../codecs/compact.js") : undefined,
    ]);
    reader.#inflate = inflate;
    reader.#compact = inflate && (await compact?.CompactDecoder.start(reader.decoded, inflate));
    return reader;
  }

  read<T extends Tag>(tag: T, rows: number): Sections[T] {
    const entry = this.#unread.get(tag);
    const size = entry?.decodedBytes ?? 0;
    if (size !== rows * rowBytes(tag)) malformed(`${tag} has ${size} bytes, where ${rows} rows are called for`);
    if (entry && rows) {
      this.#unread.delete(tag);
      this.decoded[tag] = this.#decode(entry) as Sections[T];
    }
    return this.decoded[tag];
  }

  readIfPresent<T extends Tag>(tag: T, rows: number): Sections[T] {
    return this.read(tag, this.#unread.has(tag) ? rows : 0);
  }

  readUpTo<T extends Tag>(tag: T, mostRows: number): Sections[T] {
    const rows = Math.floor((this.#unread.get(tag)?.decodedBytes ?? 0) / rowBytes(tag));
    if (rows > mostRows) malformed(`${tag} has ${rows} rows, where at most ${mostRows} can be`);
    return this.read(tag, rows);
  }

  finish(): void {
    for (const tag of this.#unread.keys()) malformed(`nothing calls for the section ${tag}`);
  }

  #decode(entry: Entry): Sections[Tag] {
    const { tag, codec, payload, decodedBytes } = entry;
    if (codec > LAST_CODEC) refuse("ARTIFACT_CODEC_UNKNOWN", `${tag} has the codec ${codec}, which is not known`);
    if (codec > PLANES && this.#compact) return this.#compact.decode(entry);
    let plain = codec === RAW ? payload.slice() : this.#inflate?.(payload, decodedBytes);
    if (plain?.length !== decodedBytes) malformed(`${tag} does not decode to its ${decodedBytes} bytes`);
    if (codec > ZSTD) plain = joinPlanes(plain, rowBytes(tag));
    return new ROWS[tag][0](plain.buffer as ArrayBuffer);
  }
}

function rowBytes(tag: Tag): number {
  const [Numbers, width] = ROWS[tag];
  return Numbers.BYTES_PER_ELEMENT * width;
}

function joinPlanes(planes: Uint8Array, stride: number): Uint8Array {
  const rows = new Uint8Array(planes.length);
  for (let byte = 0, from = 0; byte < stride; byte++) {
    for (let to = byte; to < rows.length; to += stride) rows[to] = planes[from++];
  }
  return rows;
}
