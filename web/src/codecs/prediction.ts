// GRID's seeding and spreading: each group is predicted from the triangles around it whose other corners are known.

import { type Buckets, bits, buckets } from "./arithmetic.js";
import type { Stream } from "./numbers.js";

const NONE = -1;
const LONG_SEARCH = 32; // Corners. Beyond it, an edge's far group is remembered, so that no mesh takes quadratic time.

export class Predictor {
  readonly known: Uint8Array;
  readonly #streams: Stream[];
  readonly #cells: Float64Array;
  readonly #width: number;
  readonly #corners: Int32Array;
  readonly #cornersOf: Buckets;
  readonly #unknownCorners: Uint8Array;
  readonly #votes: Float64Array;
  readonly #weights: Float64Array;
  readonly #doubts: Float64Array;
  readonly #farGroups = new Map<number, number>();
  /** The triangles that were left with one unknown corner in the last round. */
  #frontier: number[] = [];

  /** `corners` holds the group of each corner, all below `count`. `cells` is filled in. */
  constructor(streams: Stream[], cells: Float64Array, width: number, corners: Int32Array, count: number) {
    this.known = new Uint8Array(count);
    this.#streams = streams;
    this.#cells = cells;
    this.#width = width;
    this.#corners = corners;
    this.#cornersOf = buckets(corners, count);
    this.#unknownCorners = new Uint8Array(corners.length / 3).fill(3);
    this.#votes = new Float64Array(count * width);
    this.#weights = new Float64Array(count);
    this.#doubts = new Float64Array(count).fill(Infinity);
  }

  seed(interval: number): void {
    const { items, starts } = this.#cornersOf;
    const homeOf = (group: number) => (items[starts[group]] / 3) | 0;
    const residents = new Uint8Array(this.#unknownCorners.length);
    for (let corner = 0; corner < this.#corners.length; corner++) {
      if (homeOf(this.#corners[corner]) === ((corner / 3) | 0)) residents[(corner / 3) | 0]++;
    }
    const seeds: number[] = [];
    for (let group = 0; group < this.known.length; group++) {
      if (residents[homeOf(group)] >= 2 || homeOf(group) % interval === 0) seeds.push(group);
    }
    for (let column = 0; column < this.#width; column++) {
      for (let at = 0, total = 0; at < seeds.length; at++) {
        total += this.#streams[at && homeOf(seeds[at - 1]) === homeOf(seeds[at]) ? 5 : 4].signed();
        this.#cells[seeds[at] * this.#width + column] = total;
      }
    }
    this.#learn(Int32Array.from(seeds));
  }

  /** One round. */
  spread(): void {
    const voted: number[] = [];
    for (const triangle of this.#frontier) {
      if (this.#unknownCorners[triangle] !== 1) continue;
      let corner = 3 * triangle;
      while (this.known[this.#corners[corner]]) corner++;
      if (this.#weights[this.#corners[corner]] === 0) voted.push(this.#corners[corner]);
      this.#vote(this.#corners[corner], this.#corners[after(corner)], this.#corners[before(corner)]);
    }
    const reached = new Int32Array(voted).sort();
    for (let column = 0; column < this.#width; column++) {
      for (let index = 0; index < reached.length; index++) {
        const group = reached[index];
        const at = group * this.#width + column;
        const offset = this.#streams[6 + bits(this.#doubts[group], 11)].signed();
        this.#cells[at] = Math.floor(this.#votes[at] / this.#weights[group] + 0.5) + offset;
      }
    }
    this.#learn(reached);
  }

  #learn(groups: Int32Array): void {
    const { items, starts } = this.#cornersOf;
    this.#frontier = [];
    for (let index = 0; index < groups.length; index++) {
      const group = groups[index];
      this.known[group] = 1;
      for (let at = starts[group]; at < starts[group + 1]; at++) {
        const triangle = (items[at] / 3) | 0;
        if (--this.#unknownCorners[triangle] === 1) this.#frontier.push(triangle);
      }
    }
  }

  // Votes are small multiples of whole numbers, so their sum is exact in any order.
  #vote(group: number, a: number, b: number): void {
    const width = this.#width;
    const cells = this.#cells;
    const edge = this.#distance(a, b);
    const far = this.#farGroup(a, b);
    const alone = far === NONE || !this.known[far];
    const diagonal = !alone && edge > Math.max(this.#distance(far, a), this.#distance(b, far));
    const ends = alone ? 0.5 : diagonal ? 8 : 1.75;
    for (let column = 0; column < width; column++) {
      const behind = alone ? 0 : cells[far * width + column] * (diagonal ? 8 : 1.5);
      this.#votes[group * width + column] += (cells[a * width + column] + cells[b * width + column]) * ends - behind;
    }
    this.#weights[group] += alone ? 1 : diagonal ? 8 : 2;
    this.#doubts[group] = Math.min(this.#doubts[group], Math.sqrt(edge) * (diagonal ? 1 : 2));
  }

  #distance(p: number, q: number): number {
    let total = 0;
    for (let column = 0; column < this.#width; column++) {
      const gap = this.#cells[p * this.#width + column] - this.#cells[q * this.#width + column];
      total += gap * gap;
    }
    return total;
  }

  /** The third group of the first triangle that has an edge from `b` to `a`. */
  #farGroup(a: number, b: number): number {
    const { starts } = this.#cornersOf;
    const fromB = starts[b + 1] - starts[b] <= starts[a + 1] - starts[a];
    const around = fromB ? b : a;
    if (starts[around + 1] - starts[around] <= LONG_SEARCH) return this.#search(a, b, fromB);
    const edge = a * this.known.length + b;
    const far = this.#farGroups.get(edge) ?? this.#search(a, b, fromB);
    this.#farGroups.set(edge, far);
    return far;
  }

  #search(a: number, b: number, fromB: boolean): number {
    const { items, starts } = this.#cornersOf;
    const corners = this.#corners;
    for (let at = starts[fromB ? b : a], end = starts[(fromB ? b : a) + 1]; at < end; at++) {
      const start = fromB ? items[at] : before(items[at]);
      if (corners[start] === b && corners[after(start)] === a) return corners[before(start)];
    }
    return NONE;
  }
}

export function after(corner: number): number {
  return corner % 3 === 2 ? corner - 2 : corner + 1;
}

export function before(corner: number): number {
  return corner % 3 === 0 ? corner + 2 : corner - 1;
}
