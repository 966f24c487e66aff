import { type AnimationClip, FileLoader, Loader, LoaderUtils, type Mesh, type Object3D } from "three";
import type { Artifact } from "../model.js";
import { openArtifact } from "../reader/artifact.js";
import { inBackground } from "../scheduling.js";
import { packingOf } from "./attributes.js";
import { buildClips } from "./clips.js";
import { imageFinder } from "./external-images.js";
import { userDataOf } from "./labels.js";
import type { RigScene } from "./levels.js";
import { Materials } from "./materials.js";
import { buildScene } from "./scene.js";
import { type KTX2Parser, loadTextures } from "./textures.js";

/** What `RigLoader` gives. The first five members are those of GLTFLoader's result. */
export interface Rig {
  scene: RigScene;
  scenes: RigScene[];
  animations: AnimationClip[];
  asset: { copyright?: string; extras?: unknown };
  userData: Record<string, unknown>;
  /** The object of each node, by its index in the source. Null for a node outside the scene. */
  nodes: (Object3D | null)[];
  /** The mesh of each of the artifact's draws. */
  meshes: Mesh[];
  artifact: Artifact;
}

/** Loads `.rig` files, and is used as GLTFLoader is. */
export class RigLoader extends Loader<Rig> {
  ktx2Loader: KTX2Parser | null = null;
  compactAttributes = true;

  /** Needed only for KTX2 textures. Call its `detectSupport` first. */
  setKTX2Loader(ktx2Loader: KTX2Parser | null): this {
    this.ktx2Loader = ktx2Loader;
    return this;
  }

  /** With `false`, every attribute is a view of the artifact's own array, and takes more GPU memory. */
  setCompactAttributes(compact: boolean): this {
    this.compactAttributes = compact;
    return this;
  }

  override load(
    url: string,
    onLoad: (rig: Rig) => void,
    onProgress?: (event: ProgressEvent) => void,
    onError: (error: unknown) => void = console.error,
  ): void {
    const folder = this.resourcePath || LoaderUtils.extractUrlBase(this.path + url);
    // The file's own item ends once it is fetched. This one holds the manager until the scene is built.
    this.manager.itemStart(url);
    this.#files()
      .setPath(this.path)
      .loadAsync(url, onProgress)
      .then((data) => this.parseAsync(data as ArrayBuffer, folder))
      .then(onLoad)
      .catch((error) => {
        onError(error);
        this.manager.itemError(url);
      })
      .finally(() => this.manager.itemEnd(url));
  }

  parse(
    data: ArrayBuffer | ArrayBufferView,
    path: string,
    onLoad: (rig: Rig) => void,
    onError: (error: unknown) => void = console.error,
  ): void {
    this.parseAsync(data, path).then(onLoad).catch(onError);
  }

  /** `path` is the address of the artifact's folder, where the search for external images starts. */
  async parseAsync(data: ArrayBuffer | ArrayBufferView, path = ""): Promise<Rig> {
    const loadImage = imageFinder(path || this.resourcePath, this.manager, (manager) => this.#files(manager));
    const { meta, images, imagesReady, read } = await openArtifact(data, { loadImage });
    const textures = inBackground(imagesReady.then(() => loadTextures(meta, images, this.ktx2Loader)));
    const artifact = await read();
    const packing = packingOf(artifact, this.compactAttributes);
    const { scene, nodes, meshes } = buildScene(artifact, new Materials(meta, await textures), packing);
    const { copyright, asset_extras, extras } = meta.provenance;
    return {
      scene,
      scenes: [scene],
      animations: buildClips(artifact, nodes, meshes),
      asset: { copyright: copyright ?? undefined, extras: asset_extras ?? undefined },
      userData: userDataOf(extras),
      nodes,
      meshes,
      artifact,
    };
  }

  #files(manager = this.manager): FileLoader {
    return new FileLoader(manager)
      .setResponseType("arraybuffer")
      .setRequestHeader(this.requestHeader)
      .setWithCredentials(this.withCredentials);
  }
}
