import { cutter, sum } from "../arrays.js";
import { checkIndex, checkLimit, malformed, refuse } from "../errors.js";
import { ATTRIBUTE_BITS, LIMITS, ROWS } from "../layout.js";
import type { Draw, Node, Primitive } from "../model.js";
import { checkExtrasKeys, type Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

const ALL_ATTRIBUTES = 31;

type Row = ReturnType<typeof readRows>[number];

export function readGeometry(meta: Meta, nodes: Node[], reader: SectionReader) {
  const rows = readRows(meta, reader);
  const draws = readDraws(meta, nodes, rows, reader);
  return { primitives: readPrimitives(rows, reader), draws };
}

function readRows(meta: Meta, reader: SectionReader) {
  const table = reader.readUpTo("PRIM", LIMITS.draws);
  const next = cutter(table);
  let previousMesh = 0;
  const rows = Array.from({ length: table.length / 7 }, () => {
    const [mesh, material, bits, vertices, triangles, targets, sourceIndex] = next(7);
    checkIndex("a primitive's mesh", mesh, meta.meshes.length);
    checkIndex("a primitive's material", material, meta.materials.length, -1);
    if (mesh < previousMesh) malformed("primitives are not in mesh order");
    if (bits & ~ALL_ATTRIBUTES) malformed("a primitive has an unknown attribute");
    if (vertices < 1 || triangles < 1 || sourceIndex < 0) malformed("a primitive has a count that is not positive");
    if (targets !== meta.meshes[mesh].target_count) malformed("a primitive's morph targets are not its mesh's");
    previousMesh = mesh;
    return { mesh, material, bits, vertices, triangles, targets, sourceIndex };
  });
  checkExtrasKeys("the primitive of some extras", meta.primitive_extras, rows.length);
  return rows;
}

function readDraws(meta: Meta, nodes: Node[], rows: Row[], reader: SectionReader): Draw[] {
  const primitivesOf = meta.meshes.map((): number[] => []);
  for (const [primitive, row] of rows.entries()) primitivesOf[row.mesh].push(primitive);
  const drawn = new Set(nodes.map((node) => node.mesh));
  if (primitivesOf.some((parts, mesh) => !parts.length || !drawn.has(mesh))) {
    malformed("a mesh has no primitive or no node");
  }
  const count = sum(nodes, (node) => primitivesOf[node.mesh]?.length ?? 0);
  checkLimit("draws", count, LIMITS.draws);

  const table = reader.read("DRAW", count);
  const draws: Draw[] = [];
  for (const [node, { mesh }] of nodes.entries()) {
    for (const primitive of primitivesOf[mesh] ?? []) {
      const at = draws.length * 3;
      if (table[at] !== node || table[at + 1] !== primitive) refuse("ARTIFACT_INDEX", "DRAW does not follow the nodes");
      checkIndex("a draw's skin", table[at + 2], meta.skins.length, -1);
      draws.push({ node, primitive, skin: table[at + 2] });
    }
  }
  const overDraws = (count: (row: Row) => number) => sum(draws, (draw) => count(rows[draw.primitive]));
  const vertices = overDraws((row) => row.vertices);
  const triangles = overDraws((row) => row.triangles);
  const deltas = overDraws((row) => row.vertices * row.targets);
  checkLimit("drawn vertices", vertices, LIMITS.drawnVertices);
  checkLimit("drawn triangles", triangles, LIMITS.drawnTriangles);
  checkLimit("drawn morph deltas", deltas, LIMITS.drawnMorphDeltas);
  return draws;
}

function readPrimitives(rows: Row[], reader: SectionReader): Primitive[] {
  const triangleCount = sum(rows, (row) => row.triangles);
  const vertexCount = sum(rows, (row) => row.vertices);
  const deltaCount = sum(rows, (row) => row.vertices * row.targets);

  // Each of these reads a section, and returns a function that gives the primitives their parts of it in turn.
  function attribute<T extends keyof typeof ATTRIBUTE_BITS>(tag: T) {
    const has = (row: Row) => row.bits & ATTRIBUTE_BITS[tag];
    const values = reader.read(tag, rows.some(has) ? vertexCount : 0);
    const next = cutter<Float32Array | Uint16Array>(values);
    return (row: Row) => {
      const part = next(row.vertices * ROWS[tag][1]);
      if (has(row)) return part as typeof values;
      return part.some((value) => value !== 0) ? malformed(`${tag} has values for a primitive without them`) : null;
    };
  }
  function deltas(values: Float32Array) {
    const next = cutter(values);
    return (row: Row) => (values.length && row.targets ? next(row.vertices * row.targets * 3) : null);
  }

  const indices = cutter(reader.read("INDX", triangleCount));
  const positions = cutter(reader.read("POSN", vertexCount));
  const normals = cutter(reader.read("NORM", vertexCount));
  const [tangents, uv0, uv1, colors] = (["TANG", "UV_0", "UV_1", "COLR"] as const).map(attribute);
  const joints = attribute("JNTS");
  const weights = attribute("WGTS");
  const morphPositions = deltas(reader.read("MPOS", deltaCount));
  const morphNormals = deltas(reader.readIfPresent("MNRM", deltaCount));
  const morphTangents = deltas(reader.readIfPresent("MTAN", deltaCount));
  return rows.map((row) => ({
    mesh: row.mesh,
    material: row.material,
    sourceIndex: row.sourceIndex,
    vertexCount: row.vertices,
    targetCount: row.targets,
    indices: indices(row.triangles * 3),
    positions: positions(row.vertices * 3),
    normals: normals(row.vertices * 3),
    tangents: tangents(row),
    uv0: uv0(row),
    uv1: uv1(row),
    colors: colors(row),
    joints: joints(row),
    weights: weights(row),
    morphPositions: morphPositions(row),
    morphNormals: morphNormals(row),
    morphTangents: morphTangents(row),
  }));
}
