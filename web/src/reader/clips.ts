import { cutter, sum } from "../arrays.js";
import { areUnit, checkFinite, ROTATION_SLACK } from "../checks/numbers.js";
import { checkIndex, checkLimit, malformed, refuse } from "../errors.js";
import { INTERPOLATIONS, KEY_TAGS, LIMITS, PATHS, ROWS } from "../layout.js";
import type { Clip, Node, Track } from "../model.js";
import type { Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

const WEIGHTS = PATHS.indexOf("weights");
const CUBIC = INTERPOLATIONS.indexOf("CUBICSPLINE");

export function readClips(meta: Meta, nodes: Node[], reader: SectionReader): Clip[] {
  const trackCount = sum(meta.clips, (clip) => clip.track_count);
  checkLimit("tracks", trackCount, LIMITS.keys);
  const table = reader.read("TRAK", trackCount);
  const lengths = reader.readUpTo("TLEN", trackCount);
  const { rowCounts, totals } = countRows(table, lengths, nodes);
  const timelines = readTimelines(lengths, reader);
  const values = KEY_TAGS.map((tag, path) => {
    checkFinite(tag, reader.read(tag, totals[path]));
    return cutter(reader.decoded[tag]);
  });
  const widths = KEY_TAGS.map((tag) => ROWS[tag][1]);

  const lastDriver = new Int32Array(nodes.length * PATHS.length).fill(-1);
  let row = 0;
  return meta.clips.map((record, clip) => {
    const tracks: Track[] = [];
    for (const end = row + record.track_count; row < end; row++) {
      const node = table[row * 4];
      const path = table[row * 4 + 1];
      const property = node * PATHS.length + path;
      if (lastDriver[property] === clip) refuse("ANIMATION_DUPLICATE_TARGETS", `clip ${clip} drives a property twice`);
      lastDriver[property] = clip;
      const track = {
        node,
        path: PATHS[path],
        interpolation: INTERPOLATIONS[table[row * 4 + 2]],
        times: timelines[table[row * 4 + 3]],
        values: values[path](rowCounts[row] * widths[path]),
      };
      checkTrack(track, record.duration);
      tracks.push(track);
    }
    return { ...record, tracks };
  });
}

/** Checks `TRAK`, and returns how many rows of values each track takes, and each path. */
function countRows(table: Int32Array, lengths: Int32Array, nodes: Node[]) {
  for (const length of lengths) checkIndex("a timeline's length", length, LIMITS.keys + 1, 1);
  const rowCounts = new Float64Array(table.length / 4);
  const totals = PATHS.map(() => 0);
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
    const targets = path === WEIGHTS ? nodes[node].morphWeights.length : 1;
    if (!targets) refuse("ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", `node ${node} has no morph to drive`);
    if (interpolation === CUBIC && lengths[timeline] < 2) {
      refuse("ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", "a cubic track has one key");
    }
    keys += lengths[timeline];
    rowCounts[row] = lengths[timeline] * targets * (interpolation === CUBIC ? 3 : 1);
    totals[path] += rowCounts[row];
  }
  checkLimit("keys", keys, LIMITS.keys);
  return { rowCounts, totals };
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

function checkTrack({ path, interpolation, times, values }: Track, duration: number): void {
  if (times[times.length - 1] > duration) malformed("a track ends after its clip");
  const cubic = interpolation === "CUBICSPLINE";
  if (path === "rotation" && !areUnit(values, 4, cubic ? 4 : 0, cubic ? 12 : 4, ROTATION_SLACK)) {
    refuse("ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION", "a rotation key is not unit");
  }
}
