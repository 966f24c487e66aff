// Levels of detail. A primitive's levels lie end to end in one index buffer, and a mesh picks its run just while it is
// drawn. So clones share a geometry at different levels, and all other code finds the full mesh.

import {
  BufferAttribute,
  type BufferGeometry,
  type Camera,
  Group,
  type Material,
  Mesh,
  type Object3D,
  Sphere,
  Vector4,
  type WebGLRenderer,
} from "three";
import { RigMorphMesh, RigSkinnedMesh } from "./culling.js";

/** Its array has every level. Its `count` covers the full mesh alone, except while a level is drawn. */
export class LevelledIndex extends BufferAttribute {
  /** Where each level starts, and then where the last one ends. */
  starts: number[] = [];
  errors: readonly number[] = [];

  /** `lists` has the full mesh's indices, then each level's. */
  static of(lists: Uint32Array[], errors: readonly number[], Type: typeof Uint16Array | typeof Uint32Array) {
    const starts = [0];
    for (const [level, list] of lists.entries()) starts.push(starts[level] + list.length);
    const index = Object.assign(new LevelledIndex(new Type(starts[lists.length]), 1), { starts, errors });
    for (const [level, list] of lists.entries()) index.array.set(list, starts[level]);
    index.endAt(0);
    return index;
  }

  endAt(level: number): void {
    (this as { count: number }).count = this.starts[level + 1];
  }

  /** A copy is made to be changed, so it is a plain index of the full mesh. */
  override clone(): BufferAttribute {
    return new BufferAttribute(this.array.slice(0, this.starts[1]), 1);
  }
}

// Scratch values, so that a frame allocates nothing.
const part = new Sphere();
const viewport = new Vector4();

/** The root of a loaded model. It chooses one level for all its meshes, since their borders meet only then. */
export class RigScene extends Group {
  /** The error of each level, in metres. Level 0 is the mesh itself, which `--simplify` gives an error too. */
  levelErrors: readonly number[] = [0];
  /** The level to draw, or null for the coarsest whose error is at most `pixelError` on the screen. */
  level: number | null = null;
  pixelError = 1;
  /** The level that was last drawn. */
  drawnLevel = 0;
  readonly #bounds = new Sphere();
  #height = 0;

  /** For a view that is `height` pixels high. The world matrices must be up to date. */
  levelFor(camera: Camera, height: number): number {
    const coarsest = this.levelErrors.length - 1;
    if (this.level !== null) return Math.max(0, Math.min(Math.floor(this.level), coarsest)) || 0;
    const projection = camera.projectionMatrix.elements;
    const { center, radius } = part.copy(this.#worldBounds()).applyMatrix4(camera.matrixWorldInverse);
    const divisor = projection[11] * (center.z + radius) + projection[15]; // The nearest depth, or 1 if orthographic.
    const pixelsPerMetre = (this.matrixWorld.getMaxScaleOnAxis() * Math.abs(projection[5]) * height) / 2;
    let level = coarsest;
    while (level > 0 && !(this.levelErrors[level] * pixelsPerMetre <= this.pixelError * divisor)) level--;
    return level;
  }

  /** A shadow map has a viewport of its own, but must hold the surface that the camera sees. */
  chooseLevel(renderer: WebGLRenderer, camera: Camera, forShadow: boolean): number {
    if (!forShadow && renderer.getCurrentViewport) this.#height = renderer.getCurrentViewport(viewport).w;
    this.drawnLevel = this.levelFor(camera, this.#height || renderer.domElement.height);
    return this.drawnLevel;
  }

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    this.#bounds.makeEmpty();
  }

  override copy(source: this, recursive?: boolean): this {
    ({ levelErrors: this.levelErrors, level: this.level, pixelError: this.pixelError } = source);
    return super.copy(source, recursive);
  }

  #worldBounds(): Sphere {
    if (this.#bounds.isEmpty()) this.traverseVisible(this.#include);
    return this.#bounds;
  }

  readonly #include = (object: Object3D): void => {
    if (!(object instanceof Mesh)) return;
    const holder = "boundingSphere" in object ? object : object.geometry;
    if (holder.boundingSphere === null) holder.computeBoundingSphere();
    this.#bounds.union(part.copy(holder.boundingSphere).applyMatrix4(object.matrixWorld));
  };
}

let narrowed: BufferGeometry | null = null; // The one that is being drawn, if it is set to a level.

function narrow(mesh: Mesh, renderer: WebGLRenderer, camera: Camera, forShadow: boolean): void {
  widen();
  const { index, drawRange } = mesh.geometry;
  if (!(index instanceof LevelledIndex) || drawRange.start !== 0 || drawRange.count !== Infinity) return;
  let root = mesh.parent;
  // A mesh that was moved into another model stays whole: that model's levels have other errors.
  while (root && !(root instanceof RigScene && root.levelErrors === index.errors)) root = root.parent;
  const level = root ? (root as RigScene).chooseLevel(renderer, camera, forShadow) : 0;
  index.endAt(level);
  mesh.geometry.setDrawRange(index.starts[level], index.count - index.starts[level]);
  narrowed = mesh.geometry;
}

function widen(): void {
  if (narrowed?.index instanceof LevelledIndex) narrowed.index.endAt(0);
  narrowed?.setDrawRange(0, Infinity);
  narrowed = null;
}

/** The hooks are methods, since `clone` keeps an object's class and none of its callbacks. */
function withLevels<Kind extends new (geometry: BufferGeometry, material: Material) => Mesh>(Base: Kind): Kind {
  class Levelled extends (Base as unknown as typeof Mesh) {
    override onBeforeRender(renderer: WebGLRenderer, _: Object3D, camera: Camera): void {
      narrow(this, renderer, camera, false);
    }

    override onBeforeShadow(renderer: WebGLRenderer, _: Object3D, camera: Camera): void {
      narrow(this, renderer, camera, true);
    }

    override onAfterRender(): void {
      widen();
    }

    override onAfterShadow(): void {
      widen();
    }
  }
  return Levelled as unknown as Kind;
}

export const PLAIN_MESHES = { rigid: Mesh, morphed: RigMorphMesh, skinned: RigSkinnedMesh };
export const LEVELLED_MESHES = {
  rigid: withLevels(Mesh),
  morphed: withLevels(RigMorphMesh),
  skinned: withLevels(RigSkinnedMesh),
};
