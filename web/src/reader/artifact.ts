import { sum } from "../arrays.js";
import { checkCensus } from "../checks/census.js";
import { checkInfluences } from "../checks/influences.js";
import { checkRestPose } from "../checks/rest.js";
import { checkVertices } from "../checks/vertices.js";
import { refuse } from "../errors.js";
import { LIMITS } from "../layout.js";
import type { Artifact, Primitive, RootPath } from "../model.js";
import { inBackground, letOthersRun } from "../scheduling.js";
import { readClips } from "./clips.js";
import { contentIdOf, openContainer } from "./container.js";
import { readGeometry } from "./geometry.js";
import { completeImage, type LoadImage, readImages } from "./images.js";
import { readLevels } from "./levels.js";
import { readMeta } from "./meta.js";
import { readNodes } from "./nodes.js";
import { readRootMotion } from "./root-motion.js";
import { SectionReader } from "./sections.js";
import { checkSkinLimits, readSkins } from "./skins.js";
import { checkSurfaces } from "./surfaces.js";

export interface ReadOptions {
  /** Returns the file `image.fileName`, for an artifact compiled with `--external-images`. */
  loadImage?: LoadImage;
}

/** Decodes and checks a `.rig` file, or rejects with an `ArtifactError`. The result shares no memory with `data`. */
export async function readArtifact(data: ArrayBuffer | ArrayBufferView, options: ReadOptions = {}): Promise<Artifact> {
  return (await openArtifact(data, options)).read();
}

/** Reads as far as the images, so that the caller can have them decoded while `read` does the rest. */
export async function openArtifact(data: ArrayBuffer | ArrayBufferView, { loadImage }: ReadOptions) {
  const { format, contentId, entries, optional } = await openContainer(bytesOf(data));
  const reader = await SectionReader.open(entries, optional);
  const meta = readMeta(reader.readUpTo("META", LIMITS.metaBytes));
  checkSkinLimits(meta, format);
  checkSurfaces(meta);
  const images = readImages(meta, reader);
  const imagesReady = inBackground(Promise.all(images.map((image) => completeImage(image, loadImage))));

  async function readSections(rootMotion: (RootPath | null)[]) {
    const { nodes, roots, hierarchy } = readNodes(meta, reader);
    await letOthersRun();
    const { primitives, draws } = readGeometry(meta, nodes, reader);
    await letOthersRun();
    const skins = readSkins(meta, hierarchy, reader);
    await letOthersRun();
    const clips = readClips(meta, nodes, reader, rootMotion);
    const bounds = reader.read("BNDS", 2);
    const drawn = draws.map((draw) => primitives[draw.primitive]);
    return {
      hierarchy,
      nodes,
      roots,
      primitives,
      draws,
      skins,
      clips,
      bounds,
      collision: readCollision(drawn, reader),
    };
  }

  async function read(): Promise<Artifact> {
    const rootMotion = await readRootMotion(meta, reader);
    const { hierarchy, ...parts } = await reader.readRest(() => readSections(rootMotion));
    const levels = await readLevels(meta, parts.primitives, reader);

    const sections = reader.decoded;
    const artifact = { format, contentId, meta, sections, levels, images, ...parts };
    const trueId = inBackground(contentIdOf(format, sections));
    await letOthersRun();
    checkVertices(artifact);
    const influences = checkInfluences(artifact);
    checkRestPose(artifact, hierarchy);
    if ((await trueId) !== contentId) refuse("ARTIFACT_CONTENT_ID", "the content id is not that of the content");
    await imagesReady;
    checkCensus(artifact, influences);
    return artifact;
  }
  return { meta, images, imagesReady, read };
}

function bytesOf(data: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (typeof data?.byteLength !== "number") throw new TypeError("readArtifact takes an ArrayBuffer or a typed array");
  return new Uint8Array(data);
}

function readCollision(drawn: Primitive[], reader: SectionReader): Artifact["collision"] {
  const vertexCount = sum(drawn, (primitive) => primitive.vertexCount);
  const triangleCount = sum(drawn, (primitive) => primitive.indices.length / 3);
  const vertices = reader.readIfPresent("CVTX", vertexCount);
  return vertices.length ? { vertices, indices: reader.read("CIDX", triangleCount) } : null;
}
