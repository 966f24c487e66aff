import assert from "node:assert/strict";
import { test } from "node:test";
import { RigLoader } from "rigc/three";
import { Vector3 } from "three";
import { reference } from "./support/python.js";

const { index, read } = reference("attributes");
const load = (name, loader = new RigLoader()) => loader.parseAsync(read(index[name]));
const types = ({ meshes }) =>
  Object.entries(meshes[0].geometry.attributes)
    .map(([name, { array }]) => `${name} ${array.constructor.name.replace("Array", "")}`)
    .filter((each) => !each.endsWith("Float32"));

test("only the joints of an exact or a nearly exact artifact change their type", async () => {
  assert.deepEqual(types(await load("exact")), ["skinIndex Uint8"]);
  assert.deepEqual(types(await load("tight")), ["skinIndex Uint8"]);
});

test("a lossy artifact gets small types, but for UVs that tile", async () => {
  const small = ["normal Int8", "tangent Int16", "uv Uint16", "color Uint16", "skinIndex Uint8", "skinWeight Uint16"];
  assert.deepEqual(types(await load("lossy")), small);
});

test("setCompactAttributes(false) gives the artifact's own arrays", async () => {
  const rig = await load("lossy", new RigLoader().setCompactAttributes(false));
  assert.deepEqual(types(rig), ["skinIndex Uint16"]);
  assert.equal(rig.meshes[0].geometry.attributes.normal.array, rig.artifact.primitives[0].normals);
});

test("the small types keep their bounds, and weights sum to exactly one", async () => {
  const { meshes, artifact } = await load("lossy");
  const [{ attributes }, primitive] = [meshes[0].geometry, artifact.primitives[0]];
  const bounds = {
    tangent: ["tangents", 2e-5],
    uv: ["uv0", 1 / 65535],
    color: ["colors", 1e-5],
    skinWeight: ["weights", 3e-5],
  };
  for (let vertex = 0; vertex < primitive.vertexCount; vertex++) {
    const normal = new Vector3().fromBufferAttribute(attributes.normal, vertex);
    assert.ok(normal.angleTo(new Vector3().fromArray(primitive.normals, 3 * vertex)) < (0.4 * Math.PI) / 180);
    for (const [name, [stored, bound]] of Object.entries(bounds)) {
      const { itemSize } = attributes[name];
      for (let part = 0; part < itemSize; part++) {
        const gap = attributes[name].getComponent(vertex, part) - primitive[stored][vertex * itemSize + part];
        assert.ok(Math.abs(gap) <= bound, `${name} of vertex ${vertex} is off by ${gap}`);
      }
    }
    const [a, b, c, d] = attributes.skinWeight.array.subarray(4 * vertex);
    assert.equal(a + b + c + d, 65535);
  }
});
