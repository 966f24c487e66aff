// CURVES: a curve's two ends, and then its other keys from coarse to fine, each predicted from those around it.

import { KEY_TAGS, ROWS } from "../layout.js";
import type { Sections } from "../model.js";
import { bits, correct, step } from "./arithmetic.js";
import { type Curve, listCurves, WEIGHTS } from "./curve-list.js";
import { demand, type Stream, signed } from "./numbers.js";

const COARSE = 3; // The level of the last factor, which the ends and all higher levels use.
const FAR_SECONDS = 1e30; // A key that is missing from a prediction is put so far away that it has no weight.

export function decodeCurves(streams: Stream[], out: Float32Array, path: number, sections: Sections): void {
  const width = ROWS[KEY_TAGS[path]][1];
  const factors = streams[0].take(4).map((sixteenths) => sixteenths / 16);
  const all = listCurves(path, sections);
  const allCodes = streams[1].sums(all.length);
  for (let at = 0; at < all.length; at++) if (allCodes[at] === 0) readExact(streams[2], out, width, all[at]);
  const curves = all.filter((_, at) => allCodes[at] !== 0);
  const steps = readSteps(streams[3], curves, allCodes.filter(Boolean), width);

  const decoder = new KeyDecoder(streams, curves, width, steps, factors, sections.TIME);
  decoder.settleEnds(path === WEIGHTS ? sections.NWGT : sections.NTRS);
  decoder.settleMiddles();
  decoder.store(out);
  decoder.storeTangents(out);
}

function readExact(stream: Stream, out: Float32Array, width: number, curve: Curve): void {
  for (let row = 0; row < curve.keys * (curve.cubic ? 3 : 1); row++) {
    for (let part = 0; part < width; part++)
      out[(curve.firstRow + row * curve.rowStride) * width + part] = stream.float();
  }
}

/** Three for each curve. Only a rotation's differ from axis to axis. */
function readSteps(stream: Stream, curves: Curve[], codes: Float64Array, width: number): Float64Array {
  const slots = width === 4 ? [...new Set(curves.map((curve) => curve.slot))].sort((a, b) => a - b) : [];
  const steps = new Float64Array(curves.length * 3);
  for (let axis = 0; axis < 3; axis++) {
    const extras = new Map(slots.map((slot) => [slot, stream.unsigned()]));
    for (let at = 0; at < curves.length; at++)
      steps[at * 3 + axis] = step(codes[at] + (extras.get(curves[at].slot) ?? 0));
  }
  return steps;
}

/** Keys are numbered through the curves end to end. */
class KeyDecoder {
  private readonly axes: number;
  private readonly firstKeys: Int32Array;
  private readonly values: Float64Array;
  private readonly activity: Int32Array;
  private readonly negated: Uint8Array;
  private readonly offsets = new Float64Array(3);

  constructor(
    private readonly streams: Stream[],
    private readonly curves: Curve[],
    private readonly width: number,
    private readonly steps: Float64Array,
    private readonly factors: Float64Array,
    private readonly times: Float32Array,
  ) {
    this.axes = Math.min(width, 3);
    this.firstKeys = new Int32Array(curves.length + 1);
    for (let at = 0; at < curves.length; at++) this.firstKeys[at + 1] = this.firstKeys[at] + curves[at].keys;
    const keys = this.firstKeys[curves.length];
    this.values = new Float64Array(keys * width);
    this.activity = new Int32Array(keys * this.axes);
    this.negated = new Uint8Array(keys);
    for (let key = 0; streams[9].left; ) {
      key += streams[9].unsigned();
      demand(key < keys, "a negated key is out of range");
      this.negated[key] = 1;
    }
  }

  settleEnds(rests: Float32Array): void {
    const { curves, values, width, streams } = this;
    for (let curve = 0; curve < curves.length; curve++) {
      const { keys, rest } = curves[curve];
      const first = this.firstKeys[curve];
      for (let part = 0; part < width; part++) values[first * width + part] = rests[rest + part];
      this.settleFrom(streams[keys > 1 ? 6 : 5], curve, first);
      if (keys === 1) continue;
      for (let part = 0; part < width; part++) values[(first + keys - 1) * width + part] = values[first * width + part];
      this.settleFrom(streams[7], curve, first + keys - 1);
    }
  }

  settleMiddles(): void {
    const { curves } = this;
    const smooth = curves.map(({ keys }) => keys > 3 && this.streams[4].unsigned() !== 0);
    const longest = curves.reduce((most, curve) => Math.max(most, curve.keys), 0);
    for (let level = bits(Math.max(longest - 2, 0), 30) - 1; level >= 0; level--) {
      for (let curve = 0; curve < curves.length; curve++) {
        for (let key = 1 << level; key < curves[curve].keys - 1; key += 2 << level) {
          this.settleMiddle(curve, key, level, smooth[curve]);
        }
      }
    }
  }

  private settleMiddle(curve: number, k: number, level: number, smooth: boolean): void {
    const { values, activity, times, width, axes, offsets } = this;
    const { keys, firstTime } = this.curves[curve];
    const first = this.firstKeys[curve];
    const last = keys - 1;
    const h = 1 << level;
    const b = k - h;
    const c = Math.min(k + h, last);
    const a = smooth && b > 0 ? b - 2 * h : b;
    const d = smooth ? Math.min(c + 2 * h, last) : c;

    const alone = b === 0 && c === last;
    const left = (first + (b === 0 ? c : b)) * axes;
    const right = (first + (c === last ? b : c)) * axes;
    for (let axis = 0; axis < axes; axis++) {
      const expected = (activity[left + axis] + activity[right + axis]) >> 1;
      const told = this.streams[alone ? 8 : 12 + bits((expected * expected) >> 4, 19)].unsigned();
      const found = 16 * Math.min(told, 1023);
      activity[(first + k) * axes + axis] = (found + (alone ? found : expected)) >> 2;
      offsets[axis] = signed(told);
    }

    const now = times[firstTime + k];
    const ta = times[firstTime + a] - now - (a < b ? 0 : FAR_SECONDS);
    const tb = times[firstTime + b] - now;
    const tc = times[firstTime + c] - now;
    const td = times[firstTime + d] - now + (d > c ? 0 : FAR_SECONDS);
    const wa = (tb / (tb - ta)) * (tc / (tc - ta)) * (td / (td - ta));
    const wc = (ta / (ta - tc)) * (tb / (tb - tc)) * (td / (td - tc));
    const wd = (ta / (ta - td)) * (tb / (tb - td)) * (tc / (tc - td));
    for (let at = first * width, end = at + width; at < end; at++) {
      const base = values[at + b * width];
      const toA = values[at + a * width] - base;
      const toC = values[at + c * width] - base;
      const toD = values[at + d * width] - base;
      values[at + k * width] = base + toA * wa + toC * wc + toD * wd;
    }
    this.settle(curve, first + k, level);
  }

  private settleFrom(stream: Stream, curve: number, key: number): void {
    for (let axis = 0; axis < this.axes; axis++) this.offsets[axis] = stream.signed();
    this.settle(curve, key, COARSE);
  }

  /** Corrects the guess that the key holds by the whole steps in `offsets`. */
  private settle(curve: number, key: number, level: number): void {
    const { values, width, offsets } = this;
    if (this.negated[key]) for (let at = key * width; at < (key + 1) * width; at++) values[at] = -values[at];
    const factor = this.factors[Math.min(level, COARSE)];
    for (let axis = 0; axis < this.axes; axis++) offsets[axis] *= this.steps[curve * 3 + axis] * factor;
    correct(values, key * width, width, offsets);
  }

  store(out: Float32Array): void {
    const { curves, values, width } = this;
    for (let curve = 0, from = 0; curve < curves.length; curve++) {
      const { keys, cubic, firstRow, rowStride } = curves[curve];
      for (let key = 0; key < keys; key++) {
        const to = (firstRow + (cubic ? 3 * key + 1 : key) * rowStride) * width;
        for (let part = 0; part < width; part++) out[to + part] = values[from++] + 0;
      }
    }
  }

  storeTangents(out: Float32Array): void {
    const { curves, values, width, times, streams } = this;
    const cubics = [...curves.keys()].filter((curve) => curves[curve].cubic);
    const steps = streams[0].sums(cubics.length).map(step);
    for (let part = 0; part < width; part++) {
      for (const [index, curve] of cubics.entries()) {
        const { keys, firstTime, firstRow, rowStride } = curves[curve];
        const valueAt = (key: number) => values[(this.firstKeys[curve] + key) * width + part];
        for (let key = 0; key < keys; key++) {
          const [before, after] = [Math.max(key - 1, 0), Math.min(key + 1, keys - 1)];
          const slope = (valueAt(after) - valueAt(before)) / (times[firstTime + after] - times[firstTime + before]);
          const arriving = slope + streams[10].signed() * steps[index];
          const leaving = arriving + streams[11].signed() * steps[index];
          out[(firstRow + 3 * key * rowStride) * width + part] = arriving + 0;
          out[(firstRow + (3 * key + 2) * rowStride) * width + part] = leaving + 0;
        }
      }
    }
  }
}
