// glTF's materials, textures and samplers.

import { checkIndex } from "../errors.js";
import type { Meta } from "./meta.js";
import * as is from "./shapes.js";

const REPEAT = 10497;

const name = is.optional(is.text, "");
const factor = is.optional(is.number, 1);
const transform = is.record({
  offset: is.vector(0, 0),
  rotation: is.optional(is.number, 0),
  scale: is.vector(1, 1),
  texCoord: is.nullable(is.count),
});

export const slotShape = is.record({
  index: is.count,
  texCoord: is.optional(is.count, 0),
  scale: factor,
  strength: factor,
  extensions: is.optional(is.record({ KHR_texture_transform: is.nullable(transform) }), {}),
});

const metallicRoughness = is.record({
  baseColorFactor: is.vector(1, 1, 1, 1),
  metallicFactor: factor,
  roughnessFactor: factor,
  baseColorTexture: is.nullable(slotShape),
  metallicRoughnessTexture: is.nullable(slotShape),
});

export const materialShape = is.record({
  name,
  pbrMetallicRoughness: is.optional(metallicRoughness, {}),
  normalTexture: is.nullable(slotShape),
  occlusionTexture: is.nullable(slotShape),
  emissiveTexture: is.nullable(slotShape),
  emissiveFactor: is.vector(0, 0, 0),
  alphaMode: is.optional(is.oneOf("OPAQUE", "MASK", "BLEND"), "OPAQUE"),
  alphaCutoff: is.optional(is.number, 0.5),
  doubleSided: is.optional(is.flag, false),
  extensions: is.dictionary(is.object),
  extras: is.anything,
});

export const textureShape = is.record({
  name,
  sampler: is.nullable(is.count),
  source: is.nullable(is.count),
  extensions: is.dictionary(is.record({ source: is.nullable(is.count) })),
  extras: is.anything,
});

const wrap = is.optional(is.oneOf(33071, 33648, REPEAT), REPEAT);
export const samplerShape = is.record({
  name,
  magFilter: is.nullable(is.oneOf(9728, 9729)),
  minFilter: is.nullable(is.oneOf(9728, 9729, 9984, 9985, 9986, 9987)),
  wrapS: wrap,
  wrapT: wrap,
});

export type Slot = ReturnType<typeof slotShape>;

export function checkSurfaces({ materials, textures, samplers, images }: Meta): void {
  is.list(samplerShape)(samplers, "META/samplers");
  is.list(materialShape)(materials, "META/materials");
  for (const [index, material] of materials.entries()) checkSlots(material, `META/materials/${index}`, textures.length);
  for (const texture of is.list(textureShape)(textures, "META/textures")) {
    if (texture.sampler !== null) checkIndex("a texture's sampler", texture.sampler, samplers.length);
    for (const { source } of [texture, ...Object.values(texture.extensions)]) {
      if (source !== null) checkIndex("a texture's image", source, images.length);
    }
  }
}

function checkSlots(holder: is.JsonObject, path: string, textureCount: number): void {
  for (const [key, value] of Object.entries(holder)) {
    if (key === "extras" || !is.isObject(value)) continue;
    if (key.endsWith("Texture") && "index" in value) {
      checkIndex(`${path}/${key}`, slotShape(value, `${path}/${key}`).index, textureCount);
    } else {
      checkSlots(value, `${path}/${key}`, textureCount);
    }
  }
}
