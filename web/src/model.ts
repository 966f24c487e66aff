// What `readArtifact` returns. Every array is a view of a section; an index of -1 means none.

import type { FORMATS, INTERPOLATIONS, PATHS, ROWS, Tag } from "./layout.js";
import type { ClipRecord, ImageRecord, Meta, SkinRecord } from "./reader/meta.js";

export type Format = (typeof FORMATS)[number];

/** The decoded sections of docs/format.md, as flat arrays. An absent section is empty. */
export type Sections = { [T in Tag]: (typeof ROWS)[T][0]["prototype"] };

export interface Node {
  name: string | null;
  parent: number;
  mesh: number;
  /** Translation (3), rotation (4) and scale (3). */
  transform: Float32Array;
  morphWeights: Float32Array;
}

export interface Primitive {
  mesh: number;
  material: number;
  /** Its place in the source's mesh. The parts of a split primitive share it. */
  sourceIndex: number;
  vertexCount: number;
  targetCount: number;
  indices: Uint32Array;
  positions: Float32Array;
  normals: Float32Array;
  tangents: Float32Array | null;
  uv0: Float32Array | null;
  uv1: Float32Array | null;
  colors: Float32Array | null;
  joints: Uint16Array | null;
  weights: Float32Array | null;
  /** Deltas, target by target. */
  morphPositions: Float32Array | null;
  morphNormals: Float32Array | null;
  morphTangents: Float32Array | null;
}

/** A level of detail: fewer triangles over the same vertices. */
export interface Level {
  /** Metres: the furthest that its surface and the full one part over the test poses. */
  error: number;
  /** For each primitive, what stands in for its `indices`. */
  indices: Uint32Array[];
}

export interface Draw {
  node: number;
  primitive: number;
  skin: number;
}

export interface Skin extends SkinRecord {
  /** Node ids. */
  joints: Int32Array;
  /** 12 numbers a joint: the top three rows, row by row. */
  inverseBinds: Float32Array;
  /** 6 numbers a joint: min, then max. */
  influenceBounds: Float32Array;
}

export interface Track {
  node: number;
  path: (typeof PATHS)[number];
  interpolation: (typeof INTERPOLATIONS)[number];
  times: Float32Array;
  /** Laid out as in glTF. */
  values: Float32Array;
}

/** Where a clip of `--in-place` has carried the model at each key: turned about +Y, and then moved. */
export interface RootPath<Keys = Float32Array> {
  times: Keys;
  x: Keys;
  z: Keys;
  turns: Keys;
}

export interface Clip extends ClipRecord {
  rootMotion: RootPath | null;
  /** Made when first read. */
  tracks: Track[];
}

export interface Image extends ImageRecord {
  /** Its name in the `images` folder, if it is kept outside the artifact. */
  fileName: string;
  /** The file. Null for an external image, if `readArtifact` was given no `loadImage`. */
  data: Uint8Array | null;
}

export interface Artifact {
  format: Format;
  /** 64 hex digits. */
  contentId: string;
  meta: Meta;
  sections: Sections;
  nodes: Node[];
  /** The ids of the scene's root nodes. */
  roots: Int32Array;
  primitives: Primitive[];
  /** Levels 1 and up, ever coarser. Level 0 is the primitives' own. */
  levels: Level[];
  draws: Draw[];
  skins: Skin[];
  clips: Clip[];
  images: Image[];
  /** Min, then max, of the rest pose. */
  bounds: Float32Array;
  collision: { vertices: Float32Array; indices: Uint32Array } | null;
}
