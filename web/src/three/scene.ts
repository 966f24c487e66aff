import { Bone, type BufferGeometry, Group, type Material, Matrix4, type Mesh, Object3D, Skeleton } from "three";
import { Hierarchy } from "../hierarchy.js";
import { inverseBind } from "../matrices.js";
import type { Artifact, Draw, Skin } from "../model.js";
import type { MeshRecord } from "../reader/meta.js";
import { isObject } from "../reader/shapes.js";
import { findAnchors } from "./anchors.js";
import type { Packing } from "./attributes.js";
import { type Reach, RigSkinnedMesh, reachOf } from "./culling.js";
import { buildGeometry } from "./geometry.js";
import { Names, userDataOf } from "./labels.js";
import { LEVELLED_MESHES, PLAIN_MESHES, RigScene } from "./levels.js";
import type { Materials } from "./materials.js";

/** `nodes` has an object for each node, or null for those outside the scene; `meshes` has one for each draw. */
export function buildScene(artifact: Artifact, materials: Materials, packing: Packing) {
  const { meta, draws } = artifact;
  const hierarchy = new Hierarchy(artifact.nodes, artifact.roots);
  const anchors = draws.map(findAnchors(artifact, hierarchy));
  const levelErrors = [meta.provenance.simplified?.error ?? 0, ...artifact.levels.map((level) => level.error)];
  const meshes = buildMeshes(artifact, materials, packing, levelErrors);
  const drawsOf = artifact.nodes.map((): number[] => []);
  for (const [index, { node }] of draws.entries()) drawsOf[node].push(index);

  const joints = new Set(artifact.sections.JOIN);
  const names = new Names(meta.node_names);
  const nodes = artifact.nodes.map(({ name, transform }, id) => {
    const own = drawsOf[id];
    let object: Object3D;
    if (joints.has(id)) object = new Bone();
    else if (own.length === 1 && !anchors[own[0]]) object = meshes[own[0]];
    else object = own.length ? new Group() : new Object3D();
    object.name = names.claim(name, `node_${id}`);
    object.userData = { ...object.userData, ...(name ? { name } : {}), ...userDataOf(meta.node_extras[id]) };
    object.position.fromArray(transform, 0);
    object.quaternion.fromArray(transform, 3).normalize();
    object.scale.fromArray(transform, 7);
    return object;
  });

  const skeletons = artifact.skins.map((skin) => buildSkeleton(skin, nodes));
  for (const [index, { node, skin }] of draws.entries()) {
    const mesh = meshes[index];
    if (mesh instanceof RigSkinnedMesh) mesh.bind(skeletons[skin], new Matrix4());
    if (mesh === nodes[node]) continue;
    const record = meta.meshes[artifact.nodes[node].mesh];
    mesh.name = names.invent(record.name, `mesh_${record.source_index}`);
    if (anchors[index]?.mirrored) mesh.scale.x = -1;
    nodes[anchors[index]?.node ?? node].add(mesh);
  }
  for (const [id, { parent }] of artifact.nodes.entries()) nodes[parent]?.add(nodes[id]);

  const scene = Object.assign(new RigScene(), { levelErrors });
  if (meta.provenance.scene_name) scene.name = names.invent(meta.provenance.scene_name, "scene");
  scene.userData = userDataOf(meta.provenance.scene_extras);
  for (const root of artifact.roots) scene.add(nodes[root]);
  scene.updateMatrixWorld();
  return { scene, nodes: nodes.map((object, id) => (hierarchy.inScene(id) ? object : null)), meshes };
}

function buildMeshes(
  { meta, nodes, primitives, draws, skins, levels }: Artifact,
  materials: Materials,
  packing: Packing,
  levelErrors: number[],
): Mesh[] {
  const geometries = primitives.map((primitive, at) => {
    const lists = levels.map((level) => level.indices[at]);
    return buildGeometry(primitive, packing, lists, levelErrors);
  });
  const kinds = levels.length ? LEVELLED_MESHES : PLAIN_MESHES;
  for (const [index, extras] of Object.entries(meta.primitive_extras)) {
    geometries[Number(index)].userData = userDataOf(extras);
  }
  const reaches = new Map<string, Reach>();

  function meshOf({ primitive, skin }: Draw, geometry: BufferGeometry, material: Material): Mesh {
    if (skin < 0 && !primitives[primitive].targetCount) return new kinds.rigid(geometry, material);
    const mesh = skin < 0 ? new kinds.morphed(geometry, material) : new kinds.skinned(geometry, material);
    const key = `${primitive} ${skin}`;
    mesh.reach = reaches.get(key) ?? reachOf(primitives[primitive], skins[skin]);
    reaches.set(key, mesh.reach);
    return mesh;
  }

  return draws.map((draw) => {
    const primitive = primitives[draw.primitive];
    const record = meta.meshes[primitive.mesh];
    const mesh = meshOf(draw, geometries[draw.primitive], materials.of(primitive));
    mesh.userData = userDataOf(record.extras);
    if (primitive.targetCount) {
      mesh.morphTargetInfluences = Array.from(nodes[draw.node].morphWeights);
      mesh.morphTargetDictionary = targetDictionary(record) ?? mesh.morphTargetDictionary;
    }
    return mesh;
  });
}

function targetDictionary({ extras, target_count }: MeshRecord): Record<string, number> | null {
  const names = isObject(extras) && extras.targetNames;
  if (!Array.isArray(names) || names.length !== target_count) return null;
  return Object.fromEntries(names.map((name, target) => [name, target]));
}

function buildSkeleton(skin: Skin, nodes: Object3D[]): Skeleton {
  const bones = Array.from(skin.joints, (node) => nodes[node] as Bone);
  const inverses = bones.map((_, joint) =>
    new Matrix4().fromArray([...inverseBind(skin, joint), 0, 0, 0, 1]).transpose(),
  );
  return new Skeleton(bones, inverses);
}
