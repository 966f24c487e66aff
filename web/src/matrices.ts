// Affine matrices, as their top three rows, row by row.

import type { Hierarchy } from "./hierarchy.js";
import type { Node, Skin } from "./model.js";

export type Matrix = ArrayLike<number>;

const SINGULAR_RATIO = 1e-12;

export function multiply(a: Matrix, b: Matrix): number[] {
  const product = [];
  for (let row = 0; row < 12; row += 4) {
    for (let column = 0; column < 4; column++) {
      const shift = column === 3 ? a[row + 3] : 0;
      product.push(a[row] * b[column] + a[row + 1] * b[column + 4] + a[row + 2] * b[column + 8] + shift);
    }
  }
  return product;
}

export function determinant(m: Matrix): number {
  return m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) + m[2] * (m[4] * m[9] - m[5] * m[8]);
}

export function isSingular(m: Matrix): boolean {
  const longest = Math.max(Math.hypot(m[0], m[4], m[8]), Math.hypot(m[1], m[5], m[9]), Math.hypot(m[2], m[6], m[10]));
  return !(Math.abs(determinant(m)) > SINGULAR_RATIO * longest ** 3);
}

/** The matrix of a row of `NTRS`. */
export function compose(transform: ArrayLike<number>): number[] {
  const [tx, ty, tz, x, y, z, w, sx, sy, sz] = Array.from(transform);
  const two = 2 / (x * x + y * y + z * z + w * w); // So that the rotation is normalised.
  // biome-ignore format: one row a line
  return [
    (1 - two * (y * y + z * z)) * sx, two * (x * y - z * w) * sy, two * (x * z + y * w) * sz, tx,
    two * (x * y + z * w) * sx, (1 - two * (x * x + z * z)) * sy, two * (y * z - x * w) * sz, ty,
    two * (x * z - y * w) * sx, two * (y * z + x * w) * sy, (1 - two * (x * x + y * y)) * sz, tz,
  ];
}

export function restWorlds(nodes: Node[], hierarchy: Hierarchy): Matrix[] {
  const worlds = new Array<Matrix>(nodes.length);
  for (const id of hierarchy.order) {
    const { parent, transform } = nodes[id];
    worlds[id] = parent < 0 ? compose(transform) : multiply(worlds[parent], compose(transform));
  }
  return worlds;
}

export function inverseBind(skin: Skin, joint: number): Float32Array {
  return skin.inverseBinds.subarray(joint * 12, joint * 12 + 12);
}

export function paletteOf(skin: Skin, worlds: Matrix[]): Matrix[] {
  return Array.from(skin.joints, (node, joint) => multiply(worlds[node], inverseBind(skin, joint)));
}
