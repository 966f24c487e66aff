// Decodes a section once its size is known to be the one that the sections before it call for.

import type { CompactDecoder } from "../codecs/compact.js";
import type { Inflate } from "../codecs/zstd.js";
import { malformed, refuse } from "../errors.js";
import { LEVELS_TAG, ROWS, TAGS, type Tag } from "../layout.js";
import type { Sections } from "../model.js";
import { inTurn } from "../scheduling.js";
import type { Entry } from "./container.js";
import type { Meta } from "./meta.js";
import { sha256 } from "./sha256.js";

const RAW = 0;
const ZSTD = 1;
const PLANES = 2;
const LAST_CODEC = 14;

export class SectionReader {
  /** What has been read so far. */
  readonly decoded = Object.fromEntries(TAGS.map((tag) => [tag, new ROWS[tag][0](0)])) as Sections;
  readonly #unread: Map<Tag, Entry>;
  #optional: Entry<string>[] = [];
  #inflate?: Inflate;
  #codecs?: typeof CompactDecoder;
  #compact?: CompactDecoder;

  private constructor(entries: Map<Tag, Entry>) {
    this.#unread = new Map(entries);
  }

  /** Loads the decoders that these sections need, and no others. */
  static async open(entries: Map<Tag, Entry>, optional: Entry<string>[] = []): Promise<SectionReader> {
    const reader = new SectionReader(entries);
    reader.#optional = optional.filter(({ tag, codec }) => codec <= (tag === LEVELS_TAG ? PLANES : ZSTD));
    const highest = Math.max(RAW, ...[...entries.values(), ...reader.#optional].map((entry) => entry.codec));
    const [inflate, compact] = await Promise.all([
      highest > RAW ? import("../codecs/zstd.js").then((zstd) => zstd.startZstd()) : undefined,
      highest > PLANES ? import("../codecs/compact.js") : undefined,
    ]);
    reader.#inflate = inflate;
    reader.#codecs = compact?.CompactDecoder;
    return reader;
  }

  /** Runs `task`, which must read every section that is left. */
  async readRest<T>(task: () => Promise<T>): Promise<T> {
    const [inflate, codecs] = [this.#inflate, this.#codecs];
    const withCodecs = async () => {
      this.#compact = inflate && (await codecs?.start(this.decoded, inflate));
      return task().finally(() => (this.#compact = undefined));
    };
    // A page can hold only about a hundred WebAssembly memories at once.
    const result = await (codecs ? inTurn(withCodecs) : task());
    for (const tag of this.#unread.keys()) malformed(`nothing calls for the section ${tag}`);
    return result;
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

  /** An optional section of at most `most` words. Null if it is absent, unlisted or in a later codec. */
  async readOptional(tag: string, meta: Meta, most: number): Promise<Uint32Array | null> {
    const [entry, hash] = [this.#optional.find((each) => each.tag === tag), meta.optional_sections[tag]];
    if (!entry || !hash) return null;
    const size = entry.decodedBytes;
    if (!size || size % 4 || size > 4 * most) malformed(`${tag} cannot have ${size} bytes`);
    const bytes = this.#decodePlain(entry, 4);
    if ((await sha256(new Uint8Array(bytes))) !== hash) {
      refuse("ARTIFACT_CONTENT_ID", `${tag} does not have the hash that META gives it`);
    }
    return new Uint32Array(bytes);
  }

  #decode(entry: Entry): Sections[Tag] {
    const { tag, codec } = entry;
    if (codec > LAST_CODEC) refuse("ARTIFACT_CODEC_UNKNOWN", `${tag} has the codec ${codec}, which is not known`);
    if (codec > PLANES) return this.#compact?.decode(entry) ?? malformed(`${tag} cannot have the codec ${codec}`);
    return new ROWS[tag][0](this.#decodePlain(entry, rowBytes(tag)));
  }

  #decodePlain({ tag, codec, payload, decodedBytes }: Entry<string>, stride: number): ArrayBuffer {
    const plain = codec === RAW ? payload : this.#inflate?.(payload, decodedBytes);
    if (plain?.length !== decodedBytes) malformed(`${tag} does not decode to its ${decodedBytes} bytes`);
    return (codec > ZSTD ? joinPlanes(plain, stride) : plain.slice()).buffer as ArrayBuffer;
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
