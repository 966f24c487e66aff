import {
  ClampToEdgeWrapping,
  LinearFilter,
  LinearMipmapLinearFilter,
  LinearMipmapNearestFilter,
  MirroredRepeatWrapping,
  NearestFilter,
  NearestMipmapLinearFilter,
  NearestMipmapNearestFilter,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
} from "three";
import { ArtifactError, refuse } from "../errors.js";
import type { Image } from "../model.js";
import type { Meta } from "../reader/meta.js";
import { type Slot, samplerShape, textureShape } from "../reader/surfaces.js";
import { userDataOf } from "./labels.js";

/** The part of three.js's KTX2Loader that is used. */
export interface KTX2Parser {
  parse(buffer: ArrayBuffer, onLoad: (texture: Texture) => void, onError: (error: unknown) => void): unknown;
}

/** Gives the texture that a material's slot refers to, or null if it has no image. */
export type TextureFor = (slot: Slot, holdsColor: boolean) => Texture | null;

const KTX2 = "image/ktx2";
const FILTERS = {
  9728: NearestFilter,
  9729: LinearFilter,
  9984: NearestMipmapNearestFilter,
  9985: LinearMipmapNearestFilter,
  9986: NearestMipmapLinearFilter,
  9987: LinearMipmapLinearFilter,
} as const;
const WRAPS = { 33071: ClampToEdgeWrapping, 33648: MirroredRepeatWrapping, 10497: RepeatWrapping } as const;

export async function loadTextures(meta: Meta, images: Image[], ktx2: KTX2Parser | null): Promise<TextureFor> {
  const decoded = new Map<Image, Promise<Texture>>();
  const textures = await Promise.all(
    meta.textures.map(async (json) => {
      const { name, sampler, source, extensions, extras } = textureShape(json, "texture");
      const choices = [extensions.KHR_texture_basisu?.source, extensions.EXT_texture_webp?.source, source];
      const offered = choices.flatMap((choice) => images[choice ?? -1] ?? []);
      const image = offered.find((each) => ktx2 || each.mime_type !== KTX2) ?? offered[0];
      if (!image) return null;
      const shared = decoded.get(image) ?? decode(image, ktx2);
      decoded.set(image, shared);
      const texture = (await shared).clone(); // Clones share their pixels, on the GPU too.
      texture.name = name || image.name || "";
      texture.userData = { ...userDataOf(image.extras), ...userDataOf(extras), mimeType: image.mime_type };
      setSampler(texture, samplerShape(meta.samplers[sampler ?? -1] ?? {}, "sampler"));
      return texture;
    }),
  );

  const variants = new Map<string, Texture>();
  return (slot, holdsColor) => {
    const texture = textures[slot.index];
    if (!texture) return null;
    const key = JSON.stringify([slot.index, slot.texCoord, slot.extensions, holdsColor]);
    const variant = variants.get(key) ?? placed(texture.clone(), slot, holdsColor);
    variants.set(key, variant);
    return variant;
  };
}

async function decode({ data, mime_type, fileName }: Image, ktx2: KTX2Parser | null): Promise<Texture> {
  if (mime_type === KTX2 && !ktx2) refuse("ARTIFACT_IMAGE", `the image ${fileName} is KTX2: call setKTX2Loader first`);
  const file = new Uint8Array(data ?? []); // A copy, since KTX2Loader hands the buffer over to a worker.
  try {
    if (mime_type === KTX2) return await new Promise((resolve, reject) => ktx2?.parse(file.buffer, resolve, reject));
    return new Texture(await decodePixels(new Blob([file], { type: mime_type })));
  } catch (cause) {
    throw new ArtifactError("ARTIFACT_IMAGE", `the image ${fileName} cannot be decoded: ${cause}`, { cause });
  }
}

/** Undefined where nothing can decode an image, as in Node. */
async function decodePixels(file: Blob): Promise<ImageBitmap | HTMLImageElement | undefined> {
  // Safari before 17 has createImageBitmap, but does not keep to its options.
  const oldSafari = /Version\/(\d|1[0-6])\.(?!.*Chrome).*Safari/.test(globalThis.navigator?.userAgent ?? "");
  if (typeof createImageBitmap === "function" && !oldSafari) {
    return createImageBitmap(file, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  }
  if (typeof document === "undefined") return undefined;
  const image = document.createElement("img");
  image.src = URL.createObjectURL(file);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

function setSampler(texture: Texture, { magFilter, minFilter, wrapS, wrapT }: ReturnType<typeof samplerShape>): void {
  texture.flipY = false;
  texture.magFilter = FILTERS[magFilter ?? 9729];
  texture.minFilter = FILTERS[minFilter ?? 9987];
  texture.wrapS = WRAPS[wrapS];
  texture.wrapT = WRAPS[wrapT];
  const usesMipmaps = texture.minFilter !== NearestFilter && texture.minFilter !== LinearFilter;
  texture.generateMipmaps = usesMipmaps && !("isCompressedTexture" in texture);
}

function placed(texture: Texture, slot: Slot, holdsColor: boolean): Texture {
  const transform = slot.extensions.KHR_texture_transform;
  texture.channel = transform?.texCoord ?? slot.texCoord;
  if (holdsColor) texture.colorSpace = SRGBColorSpace;
  if (!transform) return texture;
  const { offset, rotation, scale } = transform;
  texture.offset.fromArray(offset);
  texture.repeat.fromArray(scale);
  texture.rotation = rotation;
  if (rotation !== 0 && scale[0] !== scale[1]) {
    // glTF scales before it rotates and three.js after, so its own matrix would be wrong here.
    const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
    texture.matrix.set(cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1], 0, 0, 1);
    texture.matrixAutoUpdate = false;
  }
  return texture;
}
