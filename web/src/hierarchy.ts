import { refuse } from "./errors.js";
import type { Node } from "./model.js";

/** The nodes' tree, walked without recursion, since a chain may be 200,000 nodes long. */
export class Hierarchy {
  /** Node ids, depth first: each node is followed by everything below it. */
  readonly order: number[] = [];
  /** Each node's topmost ancestor. */
  readonly tops: Int32Array;
  readonly #places: Int32Array;
  readonly #sizes: Int32Array;
  readonly #roots: Set<number>;

  constructor(nodes: Node[], roots: Int32Array) {
    this.tops = new Int32Array(nodes.length);
    this.#places = new Int32Array(nodes.length);
    this.#sizes = new Int32Array(nodes.length).fill(1);
    this.#roots = new Set(roots);
    const children = nodes.map((): number[] => []);
    const waiting: number[] = [];
    for (const [id, { parent }] of nodes.entries()) (parent < 0 ? waiting : children[parent]).push(id);
    for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
      this.tops[id] = nodes[id].parent < 0 ? id : this.tops[nodes[id].parent];
      this.#places[id] = this.order.push(id) - 1;
      for (const child of children[id]) waiting.push(child);
    }
    if (this.order.length < nodes.length) refuse("NODE_LOOP", "a node is its own ancestor");
    for (const id of [...this.order].reverse()) {
      if (nodes[id].parent >= 0) this.#sizes[nodes[id].parent] += this.#sizes[id];
    }
  }

  inScene(node: number): boolean {
    return this.#roots.has(this.tops[node]);
  }

  isAtOrAbove(upper: number, lower: number): boolean {
    const distance = this.#places[lower] - this.#places[upper];
    return distance >= 0 && distance < this.#sizes[upper];
  }
}
