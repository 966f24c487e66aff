// The codecs of `--tolerance` (docs/codecs.md). Nothing here is loaded for an exact artifact.

import { malformed } from "../errors.js";
import { KEY_TAGS, ROWS, type Tag } from "../layout.js";
import type { Sections } from "../model.js";
import type { Entry } from "../reader/container.js";
import { decodeCurves } from "./curves.js";
import { decodeGrid, decodeMorphs, type Grid } from "./grid.js";
import type { Topology } from "./groups.js";
import { decodeInfluences } from "./influences.js";
import { decodeMesh, ready } from "./mesh.js";
import { decodeNormals } from "./normals.js";
import { demand, readStreams, type Stream } from "./numbers.js";
import { decodeBoxes, decodeColumns, decodeTimes, decodeTracks } from "./tables.js";
import { decodeBinds, decodeTransforms } from "./transforms.js";
import { declaredSize, type Inflate } from "./zstd.js";

/** The one compact codec that each section may have. */
// biome-ignore format: one codec a line
const CODECS: Partial<Record<Tag, number>> = {
  NODE: 3, ROOT: 3, PRIM: 3, DRAW: 3, JOIN: 3, TLEN: 3, CIDX: 3,
  NTRS: 4,
  INDX: 5,
  POSN: 6, TANG: 6, UV_0: 6, UV_1: 6, COLR: 6,
  NORM: 7,
  JNTS: 8, WGTS: 8,
  MPOS: 9, MNRM: 9, MTAN: 9,
  IBMS: 10,
  IBOX: 11,
  TRAK: 12,
  TIME: 13,
  KTRA: 14, KROT: 14, KSCL: 14, KWGT: 14,
};
const SPARE = 1_024; // Bytes and numbers that a payload may hold beyond its share.

export class CompactDecoder {
  readonly #sections: Sections;
  readonly #inflate: Inflate;
  #topology?: Topology;
  #positions?: Grid;
  #weights?: Float32Array;

  private constructor(sections: Sections, inflate: Inflate) {
    this.#sections = sections;
    this.#inflate = inflate;
  }

  /** `sections` must hold each section, with its indices checked, before the next is decoded. */
  static async start(sections: Sections, inflate: Inflate): Promise<CompactDecoder> {
    await ready;
    return new CompactDecoder(sections, inflate);
  }

  decode({ tag, codec, payload, decodedBytes }: Entry): Sections[Tag] {
    try {
      demand(codec === CODECS[tag], `it cannot have the codec ${codec}`);
      if (tag === "WGTS") {
        demand(this.#weights && !payload.length, "JNTS alone must hold it");
        return this.#weights;
      }
      const size = declaredSize(payload);
      const content = size && size <= 8 * decodedBytes + SPARE && this.#inflate(payload, size);
      demand(content, "it is not one zstd frame of a size that it may have");
      const streams = readStreams(content, 2 * decodedBytes + SPARE);
      const out = new ROWS[tag][0](new ArrayBuffer(decodedBytes));
      this.#fill(tag, streams, out);
      demand(!streams.some((stream) => stream.left), "it has numbers left over");
      return out;
    } catch (error) {
      if (error instanceof RangeError) malformed(`${tag} cannot be decoded: ${error.message}`);
      throw error;
    }
  }

  #fill(tag: Tag, streams: Stream[], out: Sections[Tag]): void {
    const sections = this.#sections;
    const path = (KEY_TAGS as readonly Tag[]).indexOf(tag);
    if (tag === "INDX") this.#topology = decodeMesh(streams, out as Uint32Array, sections.PRIM);
    else if (tag === "JNTS") this.#weights = decodeInfluences(streams, out as Uint16Array, this.#mesh());
    else if (tag === "TRAK") decodeTracks(streams, out as Int32Array);
    else if (!(out instanceof Float32Array)) decodeColumns(streams, out as Int32Array | Uint32Array, ROWS[tag][1]);
    else if (tag === "NTRS") decodeTransforms(streams, out);
    else if (tag === "IBMS") decodeBinds(streams, out, sections);
    else if (tag === "IBOX") decodeBoxes(streams, out, sections);
    else if (tag === "TIME") decodeTimes(streams, out, sections);
    else if (path >= 0) decodeCurves(streams, out, path, sections);
    else this.#fillVertices(tag, streams, out);
  }

  #fillVertices(tag: Tag, streams: Stream[], out: Float32Array): void {
    if (tag === "NORM") {
      demand(this.#positions, "it needs POSN on a grid");
      decodeNormals(streams, out, this.#mesh(), this.#positions);
    } else if (CODECS[tag] === CODECS.MPOS) {
      decodeMorphs(streams, out, tag, this.#mesh(), this.#sections.PRIM);
    } else {
      const grid = decodeGrid(streams, out, tag, this.#mesh());
      if (tag === "POSN") this.#positions = grid;
    }
  }

  #mesh(): Topology {
    demand(this.#topology, "it needs INDX in the MESH codec");
    return this.#topology;
  }
}
