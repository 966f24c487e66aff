// Where each value of a material extension goes in a three.js material.

export interface Extension {
  /** Key: [property, glTF's default]. A list of three is a linear colour. */
  values: Record<string, [string, number | number[]]>;
  /** Key: property. */
  maps?: Record<string, string>;
}

/** The maps that hold sRGB colour. The others hold plain data. */
export const COLOR_MAPS = new Set(["map", "emissiveMap", "sheenColorMap", "specularColorMap"]);

export const STANDARD_EXTENSIONS: Record<string, Extension> = {
  KHR_materials_emissive_strength: { values: { emissiveStrength: ["emissiveIntensity", 1] } },
};

/** Those that need a MeshPhysicalMaterial. */
export const PHYSICAL_EXTENSIONS: Record<string, Extension> = {
  EXT_materials_bump: { values: { bumpFactor: ["bumpScale", 1] }, maps: { bumpTexture: "bumpMap" } },
  KHR_materials_anisotropy: {
    values: { anisotropyStrength: ["anisotropy", 0], anisotropyRotation: ["anisotropyRotation", 0] },
    maps: { anisotropyTexture: "anisotropyMap" },
  },
  KHR_materials_clearcoat: {
    values: { clearcoatFactor: ["clearcoat", 0], clearcoatRoughnessFactor: ["clearcoatRoughness", 0] },
    maps: {
      clearcoatTexture: "clearcoatMap",
      clearcoatRoughnessTexture: "clearcoatRoughnessMap",
      clearcoatNormalTexture: "clearcoatNormalMap",
    },
  },
  KHR_materials_diffuse_roughness: {
    values: { diffuseRoughnessFactor: ["diffuseRoughness", 0] },
    maps: { diffuseRoughnessTexture: "diffuseRoughnessMap" },
  },
  KHR_materials_dispersion: { values: { dispersion: ["dispersion", 0] } },
  KHR_materials_ior: { values: { ior: ["ior", 1.5] } },
  KHR_materials_iridescence: {
    values: {
      iridescenceFactor: ["iridescence", 0],
      iridescenceIor: ["iridescenceIOR", 1.3],
      iridescenceThicknessMinimum: ["iridescenceThicknessMinimum", 100],
      iridescenceThicknessMaximum: ["iridescenceThicknessMaximum", 400],
    },
    maps: { iridescenceTexture: "iridescenceMap", iridescenceThicknessTexture: "iridescenceThicknessMap" },
  },
  KHR_materials_sheen: {
    values: { sheenColorFactor: ["sheenColor", [0, 0, 0]], sheenRoughnessFactor: ["sheenRoughness", 0] },
    maps: { sheenColorTexture: "sheenColorMap", sheenRoughnessTexture: "sheenRoughnessMap" },
  },
  KHR_materials_specular: {
    values: { specularFactor: ["specularIntensity", 1], specularColorFactor: ["specularColor", [1, 1, 1]] },
    maps: { specularTexture: "specularIntensityMap", specularColorTexture: "specularColorMap" },
  },
  KHR_materials_transmission: {
    values: { transmissionFactor: ["transmission", 0] },
    maps: { transmissionTexture: "transmissionMap" },
  },
  KHR_materials_volume: {
    values: {
      thicknessFactor: ["thickness", 0],
      attenuationDistance: ["attenuationDistance", Infinity],
      attenuationColor: ["attenuationColor", [1, 1, 1]],
    },
    maps: { thicknessTexture: "thicknessMap" },
  },
};
