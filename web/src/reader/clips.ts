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
  const unit = areRotations(values[ROTATION], cubicRotations, firstRows, rowCounts);
  for (const [path, tag] of KEY_TAGS.entries()) {
    const provenFinite = path === ROTATION && unit && !cubicRotations.length;
    if (!provenFinite) checkFinite(tag, values[path]);
  }
  if (!unit) refuse("ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION", "a rotation key is not unit");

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
  let keys = 0;
  for (let row = 0; row < rowCounts.length; row++) {
    const node = table[row * 4];
    const path = table[row * 4 + 1];
    const interpolation = table[row * 4 + 2];
    const timeline = table[row * 4 + 3];
    checkIndex("a track's node", node, nodes.length);
    checkIndex("a track's path", path, PATHS.length);
    checkIndex("a track's interpolation", interpolation, INTERPOLATIONS.length);
    checkIndex("a track's timeline", timeline, lengths.length);
    const cubic = interpolation === CUBIC;
    const length = lengths[timeline];
    const targets = path === WEIGHTS ? nodes[node].morphWeights.length : 1;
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

function readTimelines(lengths: Int32Array, reader: SectionReader): Float32Array[] {
  const count = sum(lengths, Number);
  checkLimit("key times", count, LIMITS.keys);
  checkFinite("TIME", reader.read("TIME", count));
  const timelines = Array.from(lengths, cutter(reader.decoded.TIME));
  for (const times of timelines) checkTimes(times);
  return timelines;
}

function checkTimes(times: Float32Array): void {
  let key = 1;
  while (key < times.length && times[key] > times[key - 1]) key++;
  if (key === times.length && times[0] >= 0) return;
  if (times.some((time) => time < 0)) refuse("ACCESSOR_ANIMATION_INPUT_NEGATIVE", "a key time is negative");
  refuse("ACCESSOR_ANIMATION_INPUT_NON_INCREASING", "key times do not rise");
}

/** Every row is a key, but in the cubic tracks, where two of three are tangents. */
function areRotations(values: Float32Array, cubics: number[], firstRows: Int32Array, rowCounts: Int32Array): boolean {
  const holds = (start: number, end: number, stride: number) =>
    areUnit(values.subarray(start * 4, end * 4), 4, 0, stride * 4, ROTATION_SLACK);
  let checked = 0;
  for (const track of cubics) {
    const [first, end] = [firstRows[track], firstRows[track] + rowCounts[track]];
    if (!holds(checked, first, 1) || !holds(first + 1, end, 3)) return false;
    checked = end;
  }
  return holds(checked, values.length / 4, 1);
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
