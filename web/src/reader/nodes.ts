import { cutter, sum } from "../arrays.js";
import { areUnit, checkBounded, ROTATION_SLACK } from "../checks/numbers.js";
import { checkIndex, checkLimit, malformed, refuse } from "../errors.js";
import { Hierarchy } from "../hierarchy.js";
import { LIMITS } from "../layout.js";
import type { Node } from "../model.js";
import { checkExtrasKeys, type Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

export function readNodes(meta: Meta, reader: SectionReader) {
  const count = meta.node_names.length;
  checkLimit("nodes", count, LIMITS.nodes);
  for (const mesh of meta.meshes) checkLimit("morph targets", mesh.target_count, LIMITS.morphTargets);
  checkExtrasKeys("the node of some extras", meta.node_extras, count);

  const rows = reader.read("NODE", count);
  const targetCounts = meta.node_names.map((_, id) => {
    checkIndex("a node's parent", rows[id * 2], count, -1);
    checkIndex("a node's mesh", rows[id * 2 + 1], meta.meshes.length, -1);
    return meta.meshes[rows[id * 2 + 1]]?.target_count ?? 0;
  });
  const transforms = reader.read("NTRS", count);
  const weights = reader.read("NWGT", sum(targetCounts, Number));
  checkBounded("NTRS", transforms);
  checkBounded("NWGT", weights);
  if (!areUnit(transforms, 4, 3, 10, ROTATION_SLACK)) refuse("ROTATION_NON_UNIT", "a rest rotation is not unit");

  const [nextTransform, nextWeights] = [cutter(transforms), cutter(weights)];
  const nodes: Node[] = meta.node_names.map((name, id) => ({
    name,
    parent: rows[id * 2],
    mesh: rows[id * 2 + 1],
    transform: nextTransform(10),
    morphWeights: nextWeights(targetCounts[id]),
  }));

  const roots = reader.readUpTo("ROOT", count);
  for (const root of roots) checkIndex("a root", root, count);
  const hierarchy = new Hierarchy(nodes, roots);
  if (new Set(roots).size < roots.length) refuse("DUPLICATE_ELEMENTS", "a root is listed twice");
  if (roots.some((root) => nodes[root].parent >= 0)) refuse("SCENE_NON_ROOT_NODE", "a root has a parent");
  if (nodes.some((node, id) => node.mesh >= 0 && !hierarchy.inScene(id))) {
    malformed("a node outside the scene has a mesh");
  }
  return { nodes, roots, hierarchy };
}
