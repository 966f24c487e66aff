// INFLUENCES.

import { INFLUENCES } from "../layout.js";
import { bits, buckets } from "./arithmetic.js";
import { NO_SOURCE, storeVertices, type Topology } from "./groups.js";
import { demand, type Stream, signed } from "./numbers.js";

const JOINT_LIMIT = 65_536;

interface JointSet {
  joints: number[];
  total: number;
}

/** Fills in the joints, and returns the weights. */
export function decodeInfluences(streams: Stream[], out: Uint16Array, topology: Topology): Float32Array {
  const { sources } = topology.points;
  const sets = readSets(streams, sources.length);
  const partners = streams[5].take(streams[0].unsigned());
  const choices = readChoices(streams, sources, sets.length);
  const joints = new Float64Array(sources.length * INFLUENCES);
  const weights = readWeights(streams, sets, choices);

  for (let point = 0; point < choices.length; point++) {
    const copied = choices[point] === sets.length;
    const own = copied ? [] : sets[choices[point]].joints;
    for (let lane = 0; lane < own.length; lane++) joints[point * INFLUENCES + lane] = own[lane];
    for (let lane = 0; copied && lane < INFLUENCES; lane++) {
      const joint = joints[sources[point] * INFLUENCES + lane];
      const weight = weights[sources[point] * INFLUENCES + lane];
      const partner = weight > 0 ? joint + signed(partners[joint]) : 0;
      demand(partner >= 0 && partner < JOINT_LIMIT, "a joint has no partner");
      joints[point * INFLUENCES + lane] = partner;
      weights[point * INFLUENCES + lane] = weight;
    }
    sortLanes(joints, weights, point * INFLUENCES);
  }
  const stored = new Float32Array(out.length);
  storeVertices(out, joints, INFLUENCES, topology.points, topology);
  storeVertices(stored, weights, INFLUENCES, topology.points, topology);
  return stored;
}

function readSets(streams: Stream[], pointCount: number): JointSet[] {
  const count = streams[0].unsigned();
  demand(count >= 1 && count <= pointCount, "it has too many or too few sets");
  return Array.from(streams[3].sums(count), (first) => {
    const [size, total] = [streams[1].unsigned(), streams[2].unsigned()];
    demand(size <= INFLUENCES && total > 0, "a set's size or total is out of range");
    const joints = size ? [first] : [];
    while (joints.length < size) joints.push(joints[joints.length - 1] + streams[4].unsigned() + 1);
    demand(
      joints.every((joint) => joint >= 0 && joint < JOINT_LIMIT),
      "a joint is out of range",
    );
    return { joints, total };
  });
}

/** Each point's set, or `setCount` for one that is copied from its source. */
function readChoices(streams: Stream[], sources: Int32Array, setCount: number): Int32Array {
  const choices = new Int32Array(sources.length).fill(setCount);
  for (let point = 0, count = 0, set = -1; point < sources.length; point++) {
    if (sources[point] !== NO_SOURCE && streams[6].unsigned() === 0) continue;
    const choice = streams[7].unsigned();
    if (choice > 0) set = choice === 1 ? count++ : count - (choice - 1);
    demand(set >= 0 && set < setCount, "a point's set is out of range");
    choices[point] = set;
  }
  return choices;
}

function readWeights(streams: Stream[], sets: JointSet[], choices: Int32Array): Float64Array {
  const { items, starts } = buckets(choices, sets.length + 1);
  const weights = new Float64Array(choices.length * INFLUENCES);
  const given = new Float64Array(choices.length);
  for (let lane = 0; lane < INFLUENCES; lane++) {
    for (const [set, { joints, total }] of sets.entries()) {
      if (lane >= joints.length) continue;
      const stream = streams[8 + bits(total / 4, 9)];
      for (let at = starts[set], share = 0; at < starts[set + 1]; at++) {
        const point = items[at];
        share = lane + 1 < joints.length ? share + stream.signed() : total - given[point];
        demand(share >= 0, "a share is negative");
        given[point] += share;
        weights[point * INFLUENCES + lane] = share / total;
      }
    }
  }
  return weights;
}

/** Puts the four lanes at `first` in rising order of joint, and those without weight last, with joint 0. */
function sortLanes(joints: Float64Array, weights: Float64Array, first: number): void {
  for (let lane = first, end = first; lane < first + INFLUENCES; lane++) {
    const joint = joints[lane];
    const weight = weights[lane];
    joints[lane] = weights[lane] = 0;
    if (weight === 0) continue;
    let to = end++;
    for (; to > first && joints[to - 1] > joint; to--) {
      joints[to] = joints[to - 1];
      weights[to] = weights[to - 1];
    }
    joints[to] = joint;
    weights[to] = weight;
  }
}
