import { cutter, sum } from "../arrays.js";
import { ArtifactError, checkLimit, refuse } from "../errors.js";
import { LIMITS } from "../layout.js";
import type { Image } from "../model.js";
import { textAt, viewOf } from "./container.js";
import type { Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";
import { sha256 } from "./sha256.js";

export type LoadImage = (image: Image) => Promise<ArrayBuffer | Uint8Array>;
type Size = [width: number, height: number];

const KINDS = new Map<string, { suffix: string; start: RegExp; size: (view: DataView) => Size }>([
  // biome-ignore-start lint/suspicious/noControlCharactersInRegex: they are in the files' signatures
  ["image/png", { suffix: "png", start: /^\x89PNG\r\n\x1a\n.{4}IHDR/s, size: pngSize }],
  ["image/jpeg", { suffix: "jpg", start: /^\xff\xd8\xff/, size: jpegSize }],
  ["image/webp", { suffix: "webp", start: /^RIFF.{4}WEBPVP8[ LX]/s, size: webpSize }],
  ["image/ktx2", { suffix: "ktx2", start: /^\xabKTX 20\xbb\r\n\x1a\n/, size: ktx2Size }],
  // biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above
]);

export function readImages(meta: Meta, reader: SectionReader): Image[] {
  const total = sum(meta.images, (image) => image.byte_count);
  const files = reader.readIfPresent("IMGS", total);
  const next = cutter(files);
  return meta.images.map((record) => {
    if (!record.width || !record.height) refuse("RESOURCE_LIMIT", "an image has no pixels");
    checkLimit("pixels in an image", record.width * record.height, LIMITS.imagePixels);
    const kind = KINDS.get(record.mime_type) ?? refuse("ARTIFACT_IMAGE", `${record.mime_type} is no image type`);
    const data = files.length ? next(record.byte_count) : null;
    return { ...record, fileName: `${record.sha256}.${kind.suffix}`, data };
  });
}

/** Fetches the image if it is external, and checks it against its record. */
export async function completeImage(image: Image, load?: LoadImage): Promise<void> {
  try {
    if (!image.data && load) image.data = new Uint8Array(await load(image));
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : cause;
    throw new ArtifactError("ARTIFACT_IMAGE", `the image ${image.fileName} cannot be loaded: ${reason}`, { cause });
  }
  if (!image.data) return;
  if (image.data.length !== image.byte_count || (await sha256(image.data)) !== image.sha256) {
    refuse("ARTIFACT_IMAGE", `the image ${image.fileName} does not have its recorded hash`);
  }
  const [width, height] = sizeOf(image.data, image.mime_type);
  if (width !== image.width || height !== image.height) {
    refuse("ARTIFACT_IMAGE", `the image ${image.fileName} does not have its recorded type and size`);
  }
}

function sizeOf(data: Uint8Array, mimeType: string): Size {
  const kind = KINDS.get(mimeType);
  try {
    if (kind?.start.test(textAt(data, 0, 16))) return kind.size(viewOf(data));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error; // A RangeError is a header that ends early.
  }
  return [0, 0];
}

function pngSize(view: DataView): Size {
  return [view.getUint32(16), view.getUint32(20)];
}

function ktx2Size(view: DataView): Size {
  return [view.getUint32(20, true), view.getUint32(24, true)];
}

function jpegSize(view: DataView): Size {
  for (let at = 2; ; ) {
    const marker = view.getUint8(at + 1);
    const startsFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (view.getUint8(at) !== 0xff || marker === 0xff) at++;
    else if (startsFrame) return [view.getUint16(at + 7), view.getUint16(at + 5)];
    else at += 2 + view.getUint16(at + 2);
  }
}

function webpSize(view: DataView): Size {
  const variant = String.fromCharCode(view.getUint8(15));
  if (variant === " ") return [view.getUint16(26, true) & 0x3fff, view.getUint16(28, true) & 0x3fff];
  if (variant === "X") return [(view.getUint32(23, true) >>> 8) + 1, (view.getUint32(26, true) >>> 8) + 1];
  const bits = view.getUint32(21, true);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}
