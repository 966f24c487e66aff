import {
  AnimationClip,
  Interpolant,
  InterpolateDiscrete,
  InterpolateLinear,
  type KeyframeTrack,
  type Mesh,
  NumberKeyframeTrack,
  type Object3D,
  QuaternionKeyframeTrack,
  VectorKeyframeTrack,
} from "three";
import { PATHS } from "../layout.js";
import { defineLazily } from "../lazy.js";
import type { Artifact, Track } from "../model.js";
import { userDataOf } from "./labels.js";

const TRACK_TYPES = {
  translation: VectorKeyframeTrack,
  rotation: QuaternionKeyframeTrack,
  scale: VectorKeyframeTrack,
  weights: NumberKeyframeTrack,
};

export function buildClips(artifact: Artifact, nodes: (Object3D | null)[], meshes: Mesh[]): AnimationClip[] {
  // The three.js tracks that each of a node's paths calls for: none outside the scene, and one a mesh for morphs.
  const trackNames = nodes.map((object) => {
    const named = (property: string) => (object ? [`${object.name}.${property}`] : []);
    return {
      translation: named("position"),
      rotation: named("quaternion"),
      scale: named("scale"),
      weights: [] as string[],
    };
  });
  for (const [draw, { node }] of artifact.draws.entries()) {
    trackNames[node].weights.push(`${meshes[draw].name}.morphTargetInfluences`);
  }

  return artifact.clips.map((source, index) => {
    const clip = new AnimationClip(source.name || `animation_${source.source_index ?? index}`, source.duration, []);
    clip.userData = userDataOf(source.extras);
    if (source.rootMotion) {
      // Plain arrays, since a clone copies its userData through JSON.
      const columns = Object.entries(source.rootMotion).map(([name, keys]) => [name, Array.from(keys)]);
      clip.userData.rootMotion = Object.fromEntries(columns);
    }
    return defineLazily(clip, "tracks", () =>
      [...source.tracks, ...restTracks(artifact, index)].flatMap((track) =>
        trackNames[track.node][track.path].map((name) => buildTrack(name, track)),
      ),
    );
  });
}

/** Those that --prune left out. Played on a rig with another rest pose, the clip needs them. */
function restTracks({ meta, nodes }: Artifact, clip: number): Track[] {
  const times = new Float32Array(1);
  return meta.clips[clip].rest_tracks.flatMap((listed, path) =>
    listed.map((node): Track => {
      const { transform, morphWeights } = nodes[node];
      const values = [transform.subarray(0, 3), transform.subarray(3, 7), transform.subarray(7), morphWeights][path];
      return { node, path: PATHS[path], interpolation: "LINEAR", times, values };
    }),
  );
}

function buildTrack(name: string, { path, interpolation, times, values }: Track): KeyframeTrack {
  const mode = interpolation === "STEP" ? InterpolateDiscrete : InterpolateLinear;
  // The artifact's tracks share their times, even between clips, and `scale` and `shift` change them in place.
  const track = new TRACK_TYPES[path](name, times.slice(), values, mode);
  return interpolation === "CUBICSPLINE" ? Object.assign(track, { createInterpolant: createCubic }) : track;
}

function createCubic(this: KeyframeTrack, result?: Float32Array): Interpolant {
  const Cubic = this instanceof QuaternionKeyframeTrack ? CubicRotation : CubicSpline;
  return new Cubic(this.times, this.values, this.getValueSize() / 3, result);
}
// By this mark, three.js's AnimationUtils and GLTFExporter know that each key has three parts.
createCubic.isInterpolantFactoryMethodGLTFCubicSpline = true;

/** glTF's Hermite spline. Each key is an in-tangent, a value and an out-tangent. */
class CubicSpline extends Interpolant {
  override copySampleValue_(key: number) {
    const { resultBuffer, sampleValues, valueSize } = this;
    for (let axis = 0; axis < valueSize; axis++) resultBuffer[axis] = sampleValues[(3 * key + 1) * valueSize + axis];
    return resultBuffer;
  }

  override interpolate_(nextKey: number, start: number, time: number, end: number) {
    const { resultBuffer, sampleValues: values, valueSize: size } = this;
    const done = (time - start) / (end - start);
    const left = 1 - done;
    const blend = done * done * (3 - 2 * done);
    const bend = (end - start) * done * left;
    for (let axis = 0, at = (3 * nextKey - 2) * size; axis < size; axis++, at++) {
      const ends = (1 - blend) * values[at] + blend * values[at + 3 * size];
      resultBuffer[axis] = ends + bend * (left * values[at + size] - done * values[at + 2 * size]);
    }
    return resultBuffer;
  }
}

class CubicRotation extends CubicSpline {
  override interpolate_(nextKey: number, start: number, time: number, end: number) {
    const result = super.interpolate_(nextKey, start, time, end);
    const length = Math.hypot(result[0], result[1], result[2], result[3]);
    if (length === 0) return this.copySampleValue_(nextKey - 1);
    for (let axis = 0; axis < 4; axis++) result[axis] /= length;
    return result;
  }
}
