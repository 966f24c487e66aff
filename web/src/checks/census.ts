import { largest, sum } from "../arrays.js";
import { refuse } from "../errors.js";
import { PROFILES } from "../layout.js";
import type { Artifact, Image } from "../model.js";
import type { Census } from "../reader/meta.js";

export function checkCensus(artifact: Artifact, influences: number): void {
  const { meta, nodes, primitives, draws, skins, clips, images, sections } = artifact;
  const drawn = draws.map((draw) => primitives[draw.primitive]);
  const counted: Census = {
    nodes: nodes.length,
    meshes: meta.meshes.length,
    primitives: primitives.length,
    draws: draws.length,
    vertices: sections.POSN.length / 3,
    triangles: sections.INDX.length / 3,
    drawn_vertices: sum(drawn, (primitive) => primitive.vertexCount),
    drawn_triangles: sum(drawn, (primitive) => primitive.indices.length / 3),
    morph_targets: sum(meta.meshes, (mesh) => mesh.target_count),
    skins: skins.length,
    joints: sections.JOIN.length,
    largest_skin: largest(skins, (skin) => skin.joint_count),
    influences,
    palette_matrices: sum(draws, (draw) => skins[draw.skin]?.joint_count ?? 0),
    clips: clips.length,
    tracks: sections.TRAK.length / 4,
    keys: countKeys(artifact),
    materials: meta.materials.length,
    textures: images.length,
    largest_texture: largest(images, (image) => Math.max(image.width, image.height)),
    texture_bytes: sum(images, textureBytes),
    collision_triangles: sections.CIDX.length / 3,
    gpu_bytes: draws.length ? gpuBytes(artifact) : 0,
  };
  for (const key of Object.keys(counted) as (keyof Census)[]) {
    if (meta.census[key] !== counted[key]) {
      refuse("ARTIFACT_CENSUS", `the census says ${key} is ${meta.census[key]}, but it is ${counted[key]}`);
    }
  }
}

function countKeys({ sections: { TRAK, TLEN } }: Artifact): number {
  let keys = 0;
  for (let at = 3; at < TRAK.length; at += 4) keys += TLEN[TRAK[at]];
  return keys;
}

function textureBytes({ width, height }: Image): number {
  let texels = 0;
  for (let level = 0; Math.max(width, height) >> level; level++) {
    texels += Math.max(width >> level, 1) * Math.max(height >> level, 1);
  }
  return 4 * texels;
}

function gpuBytes({ format, meta, primitives, draws, images }: Artifact): number {
  const geometry = sum(primitives, ({ vertexCount, indices, weights, colors, uv1 }) => {
    return vertexCount * (2 * 48 + (weights ? 32 : 0) + (colors || uv1 ? 24 : 0)) + 2 * indices.byteLength;
  });
  const instances = sum(draws, (draw) => {
    const { targetCount, vertexCount } = primitives[draw.primitive];
    return 112 + (targetCount ? 48 * vertexCount : 0);
  });
  const palette = format.skinned ? 64 * PROFILES[format.profile].paletteMatrices : 0;
  return geometry + instances + palette + 256 * (meta.materials.length + 1) + sum(images, textureBytes);
}
