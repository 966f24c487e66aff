import {
  Color,
  DoubleSide,
  LinearSRGBColorSpace,
  type Material,
  MeshBasicMaterial,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  Vector2,
} from "three";
import type { Primitive } from "../model.js";
import type { Json, JsonObject, Meta } from "../reader/meta.js";
import { isObject } from "../reader/shapes.js";
import { materialShape, type Slot, slotShape } from "../reader/surfaces.js";
import { userDataOf } from "./labels.js";
import { COLOR_MAPS, PHYSICAL_EXTENSIONS, STANDARD_EXTENSIONS } from "./material-extensions.js";
import type { TextureFor } from "./textures.js";

const UNLIT = "KHR_materials_unlit";
const EXTENSIONS = new Map(Object.entries({ ...STANDARD_EXTENSIONS, ...PHYSICAL_EXTENSIONS }));
const INFINITE_IOR = 1000; // glTF writes an infinite index of refraction as 0.

type Definition = ReturnType<typeof materialShape>;

/** three.js keeps vertex colours and the kind of tangents in the material, so one of glTF's may become several. */
export class Materials {
  readonly #made = new Map<string, Material>();
  readonly #definitions: JsonObject[];
  readonly #textureFor: TextureFor;

  constructor(meta: Meta, textureFor: TextureFor) {
    this.#definitions = meta.materials;
    this.#textureFor = textureFor;
  }

  of(primitive: Primitive): Material {
    const key = `${primitive.material} ${!primitive.colors} ${!primitive.tangents}`;
    const material = this.#made.get(key) ?? this.#make(primitive);
    this.#made.set(key, material);
    return material;
  }

  #make(primitive: Primitive): Material {
    const definition = materialShape(this.#definitions[primitive.material] ?? {}, "material");
    const material = emptyMaterial(Object.keys(definition.extensions));
    const { values, slots } = propertiesOf(definition);
    for (const [map, slot] of Object.entries(slots)) values[map] = slot && this.#textureFor(slot, COLOR_MAPS.has(map));
    // Tangents that the shader derives from the UVs have their bitangent the other way round.
    const green = primitive.tangents ? 1 : -1;
    const normalScale = (slot?: Slot | null) => new Vector2(1, green).multiplyScalar(slot?.scale ?? 1);
    values.normalScale = normalScale(slots.normalMap);
    values.clearcoatNormalScale = normalScale(slots.clearcoatNormalMap);
    values.vertexColors = primitive.colors !== null;
    if ("iridescenceThicknessMinimum" in values && !("iridescenceThicknessMinimum" in material)) {
      values.iridescenceThicknessRange = [values.iridescenceThicknessMinimum, values.iridescenceThicknessMaximum];
    }
    // An unlit material, or an older three.js, has no place for some of them.
    return Object.assign(material, Object.fromEntries(Object.entries(values).filter(([name]) => name in material)));
  }
}

function emptyMaterial(extensions: string[]): Material {
  if (extensions.includes(UNLIT)) return new MeshBasicMaterial();
  const physical = extensions.some((name) => Object.hasOwn(PHYSICAL_EXTENSIONS, name));
  return physical ? new MeshPhysicalMaterial() : new MeshStandardMaterial();
}

function propertiesOf(definition: Definition) {
  const { pbrMetallicRoughness: surface, alphaMode, extensions } = definition;
  const userData = userDataOf(definition.extras);
  const unknown = Object.entries(extensions).filter(([name]) => name !== UNLIT && !EXTENSIONS.has(name));
  if (unknown.length) userData.gltfExtensions = Object.fromEntries(unknown);
  const values: Record<string, unknown> = {
    name: definition.name,
    userData,
    color: linear(surface.baseColorFactor),
    opacity: surface.baseColorFactor[3],
    transparent: alphaMode === "BLEND",
    depthWrite: alphaMode !== "BLEND",
    alphaTest: alphaMode === "MASK" ? definition.alphaCutoff : 0,
  };
  if (definition.doubleSided) values.side = DoubleSide;
  const slots: Record<string, Slot | null> = { map: surface.baseColorTexture };
  if (UNLIT in extensions) return { values, slots };

  values.metalness = surface.metallicFactor;
  values.roughness = surface.roughnessFactor;
  values.emissive = linear(definition.emissiveFactor);
  values.aoMapIntensity = definition.occlusionTexture?.strength ?? 1;
  slots.metalnessMap = slots.roughnessMap = surface.metallicRoughnessTexture;
  slots.normalMap = definition.normalTexture;
  slots.aoMap = definition.occlusionTexture;
  slots.emissiveMap = definition.emissiveTexture;
  for (const [name, json] of Object.entries(extensions)) {
    const extension = EXTENSIONS.get(name);
    for (const [key, [property, fallback]] of Object.entries(extension?.values ?? {})) {
      values[property] = valueOr(json[key], fallback);
    }
    for (const [key, map] of Object.entries(extension?.maps ?? {})) {
      const slot = json[key];
      if (isObject(slot) && "index" in slot) slots[map] = slotShape(slot, key);
    }
  }
  if ("KHR_materials_sheen" in extensions) values.sheen = 1;
  if (values.ior === 0) values.ior = INFINITE_IOR;
  if (values.attenuationDistance === 0) values.attenuationDistance = Infinity;
  return { values, slots };
}

/** Extensions are carried unchecked, so a value of the wrong type counts as absent. */
function valueOr(value: Json | undefined, fallback: number | number[]): number | Color {
  if (typeof fallback === "number") return typeof value === "number" ? value : fallback;
  const isColor = Array.isArray(value) && value.length >= 3 && value.every((part) => typeof part === "number");
  return linear(isColor ? value : fallback);
}

function linear([red, green, blue]: number[]): Color {
  return new Color().setRGB(red, green, blue, LinearSRGBColorSpace);
}
