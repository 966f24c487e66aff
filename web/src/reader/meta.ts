// The META section. Keys keep the names that docs/format.md gives them.

import { checkIndex, malformed } from "../errors.js";
import { TAGS } from "../layout.js";
import * as is from "./shapes.js";

export type { Json, JsonObject } from "./shapes.js";

const CENSUS_KEYS = [
  "nodes",
  "meshes",
  "primitives",
  "draws",
  "vertices",
  "triangles",
  "drawn_vertices",
  "drawn_triangles",
  "morph_targets",
  "skins",
  "joints",
  "largest_skin",
  "influences",
  "palette_matrices",
  "clips",
  "tracks",
  "keys",
  "materials",
  "textures",
  "largest_texture",
  "texture_bytes",
  "collision_triangles",
  "gpu_bytes",
] as const;

export type Census = Record<(typeof CENSUS_KEYS)[number], number>;

const labels = { name: is.nullable(is.text), extras: is.anything };
const mesh = is.record({
  source_index: is.count,
  target_count: is.optional(is.count, 0),
  dropped_targets: is.list(is.count),
  lost_weights: is.list(is.count),
  ...labels,
});
const skin = is.record({
  source_index: is.count,
  joint_count: is.count,
  skeleton: is.nullable(is.count),
  added_joints: is.optional(is.count, 0),
  ...labels,
});
const clip = is.record({
  duration: is.amount,
  track_count: is.count,
  source_index: is.nullable(is.count),
  rest_tracks: is.list(is.list(is.count)),
  ...labels,
});
const sha256 = is.shape<string>("64 hex digits", (value) => typeof value === "string" && /^[0-9a-f]{64}$/.test(value));
const encoding = is.record({
  codec: is.text,
  source_bytes: is.count,
  quality: is.nullable(is.count),
  score: is.nullable(is.number),
  degrees: is.nullable(is.number),
  levels: is.nullable(is.number),
  measured_side: is.nullable(is.count),
});
const image = is.record({
  mime_type: is.text,
  width: is.count,
  height: is.count,
  byte_count: is.count,
  sha256,
  resized: is.optional(is.flag, false),
  encoding: is.nullable(encoding),
  ...labels,
});
const accuracy = is.record({
  tolerance: is.amount,
  measured: is.amount,
  clip: is.nullable(is.count),
  seconds: is.optional(is.number, 0),
  holds_axes: is.optional(is.flag, false),
});
const provenance = is.record({
  source_nodes: is.count,
  scene: is.nullable(is.count),
  scene_name: is.nullable(is.text),
  scene_extras: is.anything,
  unit_scale: is.optional(is.number, 1),
  copyright: is.nullable(is.text),
  asset_extras: is.anything,
  extras: is.anything,
  repairs: is.list(is.record({ code: is.text, distance: is.optional(is.amount, 0) })),
  simplified: is.nullable(is.record({ error: is.amount, full_triangles: is.count })),
  accuracy: is.nullable(accuracy),
  edits: is.list(is.record({ option: is.text, value: is.anything })),
  node_sources: is.list(is.count),
  required_extensions: is.list(is.text),
  pruned_nodes: is.list(is.text),
  pruned_animated_nodes: is.list(is.text),
  merged_draws: is.list(is.list(is.list(is.count))),
});
const meta = is.record({
  provenance,
  census: is.record(Object.fromEntries(CENSUS_KEYS.map((key) => [key, is.integer]))) as is.Shape<Census>,
  node_names: is.list(is.nullable(is.text)),
  node_extras: is.dictionary(is.anything),
  primitive_extras: is.dictionary(is.anything),
  meshes: is.list(mesh),
  skins: is.list(skin),
  clips: is.list(clip),
  materials: is.list(is.anyObject),
  textures: is.list(is.anyObject),
  samplers: is.list(is.anyObject),
  images: is.list(image),
  optional_sections: is.dictionary(sha256),
});

export type MeshRecord = ReturnType<typeof mesh>;
export type SkinRecord = ReturnType<typeof skin>;
export type ClipRecord = ReturnType<typeof clip>;
export type ImageRecord = ReturnType<typeof image>;
export type Meta = ReturnType<typeof meta>;

export function readMeta(bytes: Uint8Array): Meta {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes));
  } catch (error) {
    malformed(`META is not UTF-8 JSON: ${(error as Error).message}`);
  }
  const result = meta(json, "META");
  const { source_nodes, node_sources, unit_scale, accuracy } = result.provenance;
  if (source_nodes > result.node_names.length) malformed("the source has more nodes than the artifact");
  if (![0, source_nodes].includes(node_sources.length)) malformed("the nodes' source map has the wrong length");
  if (accuracy && accuracy.measured > accuracy.tolerance) malformed("the measured error is above the tolerance");
  if ((accuracy?.clip ?? -1) >= result.clips.length) malformed("the worst error is in a clip that is not there");
  if (unit_scale <= 0) malformed("the unit scale is not positive");
  const required = TAGS.find((tag) => tag in result.optional_sections);
  if (required) malformed(`META lists the required section ${required} as optional`);
  checkPruning(result);
  return result;
}

function checkPruning({ meshes, skins, clips, node_names, provenance }: Meta): void {
  for (const { dropped_targets: dropped, target_count } of meshes) {
    const inside = dropped.every((target, at) => target < (dropped[at + 1] ?? target_count + dropped.length));
    if (!inside) malformed("a mesh's dropped targets are out of order or out of range");
  }
  if (skins.some((skin) => skin.added_joints > skin.joint_count)) malformed("a skin has too many added joints");
  for (const { rest_tracks } of clips) {
    const inside = rest_tracks.every((nodes) => nodes.every((node) => node < node_names.length));
    if (!inside || ![0, 4].includes(rest_tracks.length)) malformed("a clip's rest tracks are out of range");
  }
  if (provenance.merged_draws.flat().some((draw) => draw.length !== 2)) malformed("a merged draw is not two numbers");
}

export function checkExtrasKeys(what: string, extras: is.JsonObject, count: number): void {
  for (const key of Object.keys(extras)) {
    if (!/^-?(0|[1-9]\d*)$/.test(key)) malformed(`${what} must be a decimal number`);
    checkIndex(what, Number(key), count);
  }
}
