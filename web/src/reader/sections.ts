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
  #levelsEntry?: Entry<string>;
  #inflate?: Inflate;
  #compact?: CompactDecoder;

  private constructor(entries: Map<Tag, Entry>) {
    this.#unread = new Map(entries);
  }

  /** Loads the decoders that these sections need, and no others. */
  static async open(entries: Map<Tag, Entry>, levelsEntry?: Entry<string>): Promise<SectionReader> {
    const reader = new SectionReader(entries);
    if (levelsEntry && levelsEntry.codec <= PLANES) reader.#levelsEntry = levelsEntry;
    const highest = Math.max(
      reader.#levelsEntry?.codec ?? RAW,
      ...Array.from(entries.values(), (entry) => entry.codec),
    );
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

  /** Null if the levels are absent, or in a later codec. */
  readLevelWords(most: number): Uint32Array | null {
    const entry = this.#levelsEntry;
    if (!entry) return null;
    const size = entry.decodedBytes;
    if (!size || size % 4 || size > 4 * most) malformed(`${entry.tag} cannot have ${size} bytes`);
    return new Uint32Array(this.#decodePlain(entry, 4));
  }

  finish(): void {
    for (const tag of this.#unread.keys()) malformed(`nothing calls for the section ${tag}`);
  }

  #decode(entry: Entry): Sections[Tag] {
    const { tag, codec } = entry;
    if (codec > LAST_CODEC) refuse("ARTIFACT_CODEC_UNKNOWN", `${tag} has the codec ${codec}, which is not known`);
    if (codec > PLANES && this.#compact) return this.#compact.decode(entry);
    return new ROWS[tag][0](this.#decodePlain(entry, rowBytes(tag)));
  }

  #decodePlain({ tag, codec, payload, decodedBytes }: Entry<string>, stride: number): ArrayBuffer {
    let plain = codec === RAW ? payload.slice() : this.#inflate?.(payload, decodedBytes);
    if (plain?.length !== decodedBytes) malformed(`${tag} does not decode to its ${decodedBytes} bytes`);
    if (codec > ZSTD) plain = joinPlanes(plain, stride);
    return plain.buffer as ArrayBuffer;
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
