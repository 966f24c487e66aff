// The streams of whole numbers in which every compact codec is written (docs/codecs.md).

const MAX_STREAMS = 32;
const MAX_LAYERS = 7;
const MAX_COUNT_BYTES = 5;
const ESCAPE_BYTE = 192;
const ESCAPE_BASE = 64;
const PACKINGS: Record<number, { digits: number; radix: number; escape: number; factor: number } | undefined> = {
  1: { digits: 1, radix: 256, escape: 255, factor: 1 },
  2: { digits: 2, radix: 16, escape: 15, factor: 1 },
  3: { digits: 3, radix: 6, escape: 5, factor: 1 },
  4: { digits: 4, radix: 4, escape: 3, factor: 1 },
  8: { digits: 8, radix: 2, escape: 1, factor: 1 },
  9: { digits: 1, radix: 256, escape: ESCAPE_BYTE, factor: ESCAPE_BASE },
};

/** The caller of a codec turns a RangeError into a refusal that names the section. */
export function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new RangeError(otherwise);
}

export function signed(folded: number): number {
  return folded & 1 ? -(folded + 1) / 2 : folded / 2;
}

const word = new Uint32Array(1);
const single = new Float32Array(word.buffer);

/** The float32 with these bits, taken modulo 2^32. */
export function floatOf(bits: number): number {
  word[0] = bits;
  return single[0];
}

export class Stream {
  readonly values: Float64Array;
  at = 0;

  constructor(values: Float64Array) {
    this.values = values;
  }

  get left(): number {
    return this.values.length - this.at;
  }

  unsigned(): number {
    if (this.at === this.values.length) throw new RangeError("a stream runs out");
    return this.values[this.at++];
  }

  signed(): number {
    return signed(this.unsigned());
  }

  float(): number {
    const bits = this.unsigned();
    demand(bits < 2 ** 32, "a float has more than 32 bits");
    return floatOf(bits);
  }

  take(count: number): Float64Array {
    demand(count <= this.left, "a stream runs out");
    this.at += count;
    return this.values.subarray(this.at - count, this.at);
  }

  sums(count: number): Float64Array {
    const totals = this.take(count);
    for (let at = 0, total = 0; at < count; at++) {
      total += signed(totals[at]);
      totals[at] = total;
    }
    return totals;
  }
}

export function readStreams(content: Uint8Array, mostNumbers: number): Stream[] {
  let at = 0;
  const take = (length: number) => {
    at += length;
    demand(at <= content.length, "its numbers are cut off");
    return content.subarray(at - length, at);
  };
  const readCount = () => {
    for (let place = 0, count = 0; place < MAX_COUNT_BYTES; place++) {
      const [byte] = take(1);
      count += (byte & 127) * 128 ** place;
      if (byte < 128) return count;
    }
    throw new RangeError("a count is too long");
  };

  const packings = [...take(take(1)[0])];
  demand(packings.length <= MAX_STREAMS, "it has too many streams");
  const counts = packings.map((packing) => (packing ? readCount() : 0));
  const total = counts.reduce((a, b) => a + b, 0);
  demand(total <= Math.min(mostNumbers, 8 * content.length), "it has too many numbers");

  const numbers = new Float64Array(total);
  const streams: Stream[] = [];
  const going: number[] = []; // For each number that goes on: its place, then its factor.
  for (let stream = 0, start = 0; stream < MAX_STREAMS; stream++) {
    const count = counts[stream] ?? 0;
    if (packings[stream]) {
      const packing = PACKINGS[packings[stream]];
      demand(packing, "a stream's packing is not known");
      unpack(take(Math.ceil(count / packing.digits)), packing, numbers, start, start + count, going);
    }
    streams.push(new Stream(numbers.subarray(start, start + count)));
    start += count;
  }
  for (let layer = 0; going.length; layer++) {
    demand(layer < MAX_LAYERS, "a number is too long");
    addLayer(take(going.length / 2), numbers, going);
  }
  demand(at === content.length, "there are bytes after its numbers");
  return streams;
}

type Packing = NonNullable<(typeof PACKINGS)[number]>;

function unpack(body: Uint8Array, packing: Packing, to: Float64Array, start: number, end: number, going: number[]) {
  const { digits, radix, escape: highest, factor } = packing;
  if (digits === 1) {
    to.set(body, start);
    for (let from = 0; from < body.length; from++) if (body[from] >= highest) going.push(start + from, factor);
    return;
  }
  for (let from = 0, at = start; at < end; from++) {
    for (let rest = body[from], stop = Math.min(at + digits, end); at < stop; at++, rest = (rest / radix) | 0) {
      const digit = rest % radix;
      to[at] = digit;
      if (digit >= highest) going.push(at, factor);
    }
  }
}

function addLayer(layer: Uint8Array, numbers: Float64Array, going: number[]): void {
  let kept = 0;
  for (let at = 0; at < layer.length; at++) {
    const place = going[2 * at];
    const factor = going[2 * at + 1];
    numbers[place] += layer[at] * factor;
    if (layer[at] < ESCAPE_BYTE) continue;
    going[kept++] = place;
    going[kept++] = factor * ESCAPE_BASE;
  }
  going.length = kept;
}
