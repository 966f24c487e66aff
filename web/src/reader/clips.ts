import { cutter, sum } from "../arrays.js";
import { areUnit, checkFinite, ROTATION_SLACK } from "../checks/numbers.js";
import { checkIndex, checkLimit, malformed, refuse } from "../errors.js";
import { INTERPOLATIONS, KEY_TAGS, LIMITS, PATHS, ROWS } from "../layout.js";
import { defineLazily } from "../lazy.js";
import type { Clip, Node, RootPath, Track } from "../model.js";
import type { Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

const ROTATION = PATHS.indexOf("rotation");
const WEIGHTS = PATHS.indexOf("weights");
const CUBIC = INTERPOLATIONS.indexOf("CUBICSPLINE");

export function readClips(meta: Meta, nodes: Node[], reader: SectionReader, paths: (RootPath | null)[]): Clip[] {
  const trackCount = sum(meta.clips, (clip) => clip.track_count);
  checkLimit("tracks", trackCount, LIMITS.keys);
  const table = reader.read("TRAK", trackCount);
  const lengths = reader.readUpTo("TLEN", trackCount);
  for (const length of lengths) checkIndex("a timeline's length", length, LIMITS.keys + 1, 1);
  const { firstRows, rowCounts, totals, cubicRotations } = placeTracks(table, lengths, nodes);
  const timelines = readTimelines(lengths, reader);
  const values = KEY_TAGS.map((tag, path) => reader.read(tag, totals[path]));

  const trackAt = (row: number): Track => {
    const path = table[row * 4 + 1];
    const width = ROWS[KEY_TAGS[path]][1];
    return {
      node: table[row * 4],
      path: PATHS[path],
      interpolation: INTERPOLATIONS[table[row * 4 + 2]],
      times: timelines[table[row * 4 + 3]],
      values: values[path].subarray(firstRows[row] * width, (firstRows[row] + rowCounts[row]) * width),
    };
  };
  for (const tag of KEY_TAGS) checkFinite(tag, reader.decoded[tag]);
  checkRotations(reader.decoded.KROT, cubicRotations, firstRows, rowCounts);

  const lastDrivers = new Int32Array(nodes.length * PATHS.length).fill(-1);
  const ends = Float32Array.from(timelines, (times) => times[times.length - 1]);
  let next = 0;
  return meta.clips.map((record, clip) => {
    const first = next;
    next += record.track_count;
    checkClip(table.subarray(first * 4, next * 4), clip, record.duration, ends, lastDrivers);
    // A character may have thousands of tracks, in clips that a page never plays.
    return defineLazily({ ...record, rootMotion: paths[clip] }, "tracks", () =>
      Array.from({ length: record.track_count }, (_, at) => trackAt(first + at)),
    );
  });
}

/** Checks the indices in `TRAK`, and finds the rows that each track takes in the section of its path. */
function placeTracks(table: Int32Array, lengths: Int32Array, nodes: Node[]) {
  const firstRows = new Int32Array(table.length / 4);
  const rowCounts = new Int32Array(table.length / 4);
  const totals = PATHS.map(() => 0);
  const cubicRotations: number[] = [];
  const counts = [nodes.length, PATHS.length, INTERPOLATIONS.length, lengths.length];
  for (const [column, name] of ["node", "path", "interpolation", "timeline"].entries()) {
    checkColumn(`a track's ${name}`, table, column, counts[column]);
  }
  let keys = 0;
  for (let row = 0; row < rowCounts.length; row++) {
    const path = table[row * 4 + 1];
    const cubic = table[row * 4 + 2] === CUBIC;
    const length = lengths[table[row * 4 + 3]];
    const targets = path === WEIGHTS ? nodes[table[row * 4]].morphWeights.length : 1;
    if (!targets) refuse("ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", "a morph track's node has no targets");
    if (cubic && length < 2) refuse("ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", "a cubic track has one key");
    if (cubic && path === ROTATION) cubicRotations.push(row);
    const rows = length * targets * (cubic ? 3 : 1);
    firstRows[row] = totals[path];
    rowCounts[row] = rows;
    totals[path] += rows;
    keys += length;
  }
  checkLimit("keys", keys, LIMITS.keys);
  return { firstRows, rowCounts, totals, cubicRotations };
}

function checkColumn(what: string, table: Int32Array, column: number, count: number): void {
  for (let at = column; at < table.length; at += 4) {
    if (table[at] < 0 || table[at] >= count) checkIndex(what, table[at], count);
  }
}

function readTimelines(lengths: Int32Array, reader: SectionReader): Float32Array[] {
  const count = sum(lengths, Number);
  checkLimit("key times", count, LIMITS.keys);
  checkFinite("TIME", reader.read("TIME", count));
  const timelines = Array.from(lengths, cutter(reader.decoded.TIME));
  for (const times of timelines) {
    if (times.some((time) => time < 0)) refuse("ACCESSOR_ANIMATION_INPUT_NEGATIVE", "a key time is negative");
    for (let key = 1; key < times.length; key++) {
      if (times[key] <= times[key - 1]) refuse("ACCESSOR_ANIMATION_INPUT_NON_INCREASING", "key times do not rise");
    }
  }
  return timelines;
}

/** Every row is a key, but in the cubic tracks, where two of three are tangents. */
function checkRotations(values: Float32Array, cubics: number[], firstRows: Int32Array, rowCounts: Int32Array): void {
  const check = (start: number, end: number, stride: number) => {
    if (areUnit(values.subarray(start * 4, end * 4), 4, 0, stride * 4, ROTATION_SLACK)) return;
    refuse("ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION", "a rotation key is not unit");
  };
  let checked = 0;
  for (const track of cubics) {
    check(checked, firstRows[track], 1);
    checked = firstRows[track] + rowCounts[track];
    check(firstRows[track] + 1, checked, 3);
  }
  check(checked, values.length / 4, 1);
}

/** `ends` holds each timeline's last time, and `lastDrivers` the last clip that drove each path of each node. */
function checkClip(table: Int32Array, clip: number, duration: number, ends: Float32Array, lastDrivers: Int32Array) {
  for (let at = 0; at < table.length; at += 4) {
    const property = table[at] * 4 + table[at + 1];
    if (lastDrivers[property] === clip) refuse("ANIMATION_DUPLICATE_TARGETS", `clip ${clip} drives a property twice`);
    lastDrivers[property] = clip;
    if (ends[table[at + 3]] > duration) malformed(`a track of clip ${clip} ends after it`);
  }
}
