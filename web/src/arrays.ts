export function sum<T>(items: Iterable<T>, count: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += count(item);
  return total;
}

export function largest<T>(items: Iterable<T>, count: (item: T) => number): number {
  let most = 0;
  for (const item of items) most = Math.max(most, count(item));
  return most;
}

/** Returns a function that hands out consecutive views of `array`. */
export function cutter<T extends { subarray(start: number, end: number): T }>(array: T): (length: number) => T {
  let end = 0;
  return (length) => {
    end += length;
    return array.subarray(end - length, end);
  };
}

/** `count` boxes, each min x, y, z and then max x, y, z, that hold nothing. */
export function emptyBoxes(count = 1): Float64Array {
  return new Float64Array(count * 6).map((_, at) => (at % 6 < 3 ? Infinity : -Infinity));
}

export function boxAround(points: Float32Array | Float64Array, box = emptyBoxes()): Float64Array {
  for (let axis = 0; axis < 3; axis++) {
    let low = box[axis];
    let high = box[axis + 3];
    for (let at = axis; at < points.length; at += 3) {
      if (points[at] < low) low = points[at];
      if (points[at] > high) high = points[at];
    }
    box[axis] = low;
    box[axis + 3] = high;
  }
  return box;
}
