// The constants of docs/format.md.

export const PROFILES = {
  portable: { skinJoints: 64, skins: 16, modelJoints: 256, paletteMatrices: 4_096 },
  wide: { skinJoints: 1_024, skins: 256, modelJoints: 16_384, paletteMatrices: 65_536 },
};

export const FORMATS = [
  { name: "glb-rigid.1", number: 5, profile: "portable", skinned: false },
  { name: "glb-skinned.1", number: 6, profile: "portable", skinned: true },
  { name: "glb-wide.1", number: 7, profile: "wide", skinned: true },
] as const;

/** Lanes of a vertex, each a joint and its weight. */
export const INFLUENCES = 4;

/** The type and count of the numbers in a row, in the order in which the content id takes the sections. */
export const ROWS = {
  META: [Uint8Array, 1],
  NODE: [Int32Array, 2],
  NTRS: [Float32Array, 10],
  NWGT: [Float32Array, 1],
  ROOT: [Int32Array, 1],
  PRIM: [Int32Array, 7],
  DRAW: [Int32Array, 3],
  INDX: [Uint32Array, 3],
  POSN: [Float32Array, 3],
  NORM: [Float32Array, 3],
  TANG: [Float32Array, 4],
  UV_0: [Float32Array, 2],
  UV_1: [Float32Array, 2],
  COLR: [Float32Array, 4],
  JNTS: [Uint16Array, INFLUENCES],
  WGTS: [Float32Array, INFLUENCES],
  MPOS: [Float32Array, 3],
  MNRM: [Float32Array, 3],
  MTAN: [Float32Array, 3],
  JOIN: [Int32Array, 1],
  IBMS: [Float32Array, 12],
  IBOX: [Float32Array, 6],
  TRAK: [Int32Array, 4],
  TLEN: [Int32Array, 1],
  TIME: [Float32Array, 1],
  KTRA: [Float32Array, 3],
  KROT: [Float32Array, 4],
  KSCL: [Float32Array, 3],
  KWGT: [Float32Array, 1],
  BNDS: [Float32Array, 3],
  CVTX: [Float32Array, 3],
  CIDX: [Uint32Array, 3],
  IMGS: [Uint8Array, 1],
} as const;

export type Tag = keyof typeof ROWS;
export const TAGS = Object.keys(ROWS) as Tag[];

/** The bit of `PRIM` that calls for each optional vertex section. */
export const ATTRIBUTE_BITS = { TANG: 1, UV_0: 2, UV_1: 4, COLR: 8, JNTS: 16, WGTS: 16 } as const;
export const PATHS = ["translation", "rotation", "scale", "weights"] as const;
export const KEY_TAGS = ["KTRA", "KROT", "KSCL", "KWGT"] as const;
export const INTERPOLATIONS = ["LINEAR", "STEP", "CUBICSPLINE"] as const;

/** The optional sections. */
export const LEVELS_TAG = "LODS";
export const ROOT_MOTION_TAG = "RMOT";

export const LIMITS = {
  levels: 8,
  sections: 256,
  decodedBytes: 2 ** 30,
  metaBytes: 2 ** 24,
  jsonDepth: 64,
  nodes: 200_000,
  draws: 200_000,
  drawnVertices: 50e6,
  drawnTriangles: 100e6,
  drawnMorphDeltas: 500e6,
  morphTargets: 4_096,
  keys: 50e6,
  imagePixels: 16_384 ** 2,
  magnitude: 1e6,
};
