// The header and the section table.

import { checkLimit, malformed, refuse } from "../errors.js";
import { FORMATS, LEVELS_TAG, LIMITS, ROOT_MOTION_TAG, ROWS, TAGS, type Tag } from "../layout.js";
import type { Format, Sections } from "../model.js";
import { hex, sha256 } from "./sha256.js";

const MAGIC = "\x89RIG\r\n\x1a\n";
const HEADER_BYTES = 112;
const ENTRY_BYTES = 20;
const NAME_BYTES = 16;
const REQUIRED = 1;

// What people load by mistake, by how it starts.
const STRANGERS: [RegExp, string][] = [
  [/^version https:\/\/git-lfs/, "this is a Git LFS pointer; run `git lfs pull`"],
  [/^glTF/, "this is a GLB file; compile it with `rigc compile`"],
  [/^(\xef\xbb\xbf)?\s*\{/, "this is JSON; if it is a .gltf file, compile it with `rigc compile`"],
  [/^\s*<(!doctype|html)/i, "this is an HTML page, as a server sends for a file that it does not have"],
];

export interface Entry<T = Tag> {
  tag: T;
  codec: number;
  payload: Uint8Array;
  decodedBytes: number;
}

export interface Container {
  format: Format;
  contentId: string;
  entries: Map<Tag, Entry>;
  /** Those that this reader knows. */
  optional: Entry<string>[];
}

export function textAt(bytes: Uint8Array, start: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(start, start + length));
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export async function openContainer(input: Uint8Array): Promise<Container> {
  checkExtent(input);
  // A copy, so that nothing can change between the checksum and the decoding.
  const bytes = new Uint8Array(input);
  const checksum = hex(bytes.subarray(8, 40));
  bytes.copyWithin(32, 0, 8);
  if ((await sha256(bytes.subarray(32))) !== checksum) refuse("ARTIFACT_CHECKSUM", "the file is damaged");

  const name = textAt(bytes, 40, NAME_BYTES).replace(/\0+$/, "");
  const number = viewOf(bytes).getUint32(56, true);
  const format =
    FORMATS.find((known) => known.name === name && known.number === number) ??
    refuse("ARTIFACT_FORMAT_UNKNOWN", `the format ${JSON.stringify(name)}, number ${number}, is not known`);
  return { format, contentId: hex(bytes.subarray(80, HEADER_BYTES)), ...readTable(bytes) };
}

function checkExtent(bytes: Uint8Array): void {
  if (!MAGIC.startsWith(textAt(bytes, 0, MAGIC.length))) {
    const stranger = STRANGERS.find(([start]) => start.test(textAt(bytes, 0, 64)));
    refuse("ARTIFACT_MAGIC", stranger?.[1] ?? "this is not a rigc artifact");
  }
  if (bytes.length === 0) refuse("ARTIFACT_TRUNCATED", "the file is empty");
  if (bytes.length < HEADER_BYTES) refuse("ARTIFACT_TRUNCATED", "the file ends within its header");
  const size = Number(viewOf(bytes).getBigUint64(64, true));
  if (bytes.length < size) refuse("ARTIFACT_TRUNCATED", `the file has ${bytes.length} of its ${size} bytes`);
  if (bytes.length > size) malformed(`${bytes.length - size} bytes were appended to the file`);
}

function readTable(bytes: Uint8Array): Pick<Container, "entries" | "optional"> {
  const view = viewOf(bytes);
  const count = view.getUint32(60, true);
  const tableEnd = HEADER_BYTES + count * ENTRY_BYTES;
  if (count > LIMITS.sections || tableEnd > bytes.length) malformed(`a table of ${count} sections does not fit`);
  let unclaimed = Number(view.getBigUint64(72, true));
  checkLimit("decoded bytes", unclaimed, LIMITS.decodedBytes);

  const entries = new Map<Tag, Entry>();
  const optional: Entry<string>[] = [];
  const seen = new Set<string>();
  let next = tableEnd;
  for (let at = HEADER_BYTES; at < tableEnd; at += ENTRY_BYTES) {
    const tag = textAt(bytes, at, 4);
    const [codec, flags] = [4, 6].map((field) => view.getUint16(at + field, true));
    const [offset, stored, decodedBytes] = [8, 12, 16].map((field) => view.getUint32(at + field, true));
    const label = `section ${JSON.stringify(tag)}`;
    if (seen.has(tag)) malformed(`${label} is listed twice`);
    if (flags > REQUIRED) malformed(`${label} has unknown flags`);
    const end = offset + Math.ceil(stored / 4) * 4;
    if (offset !== next || end > bytes.length) malformed(`${label} is out of place`);
    if (bytes.subarray(offset + stored, end).some(Boolean)) malformed(`${label} is not padded with zeros`);
    const content = { codec, payload: bytes.subarray(offset, offset + stored), decodedBytes };
    if (isTag(tag)) entries.set(tag, { tag, ...content });
    else if (flags === REQUIRED) refuse("ARTIFACT_SECTION_UNKNOWN", `the required ${label} is not known`);
    else if (tag === LEVELS_TAG || tag === ROOT_MOTION_TAG) optional.push({ tag, ...content });
    seen.add(tag);
    unclaimed -= decodedBytes;
    next = end;
  }
  if (next < bytes.length) malformed("there are bytes after the last section");
  if (unclaimed !== 0) malformed("the header's decoded size is not the sum of the sections'");
  return { entries, optional };
}

function isTag(tag: string): tag is Tag {
  return Object.hasOwn(ROWS, tag);
}

export function contentIdOf(format: Format, sections: Sections): Promise<string> {
  const tags = TAGS.filter((tag) => tag !== "IMGS" && sections[tag].length);
  const content = new Uint8Array(tags.reduce((size, tag) => size + 8 + sections[tag].byteLength, NAME_BYTES));
  const encoder = new TextEncoder();
  content.set(encoder.encode(format.name));
  let at = NAME_BYTES;
  for (const tag of tags) {
    const { buffer, byteOffset, byteLength } = sections[tag];
    content.set(encoder.encode(tag), at);
    viewOf(content).setUint32(at + 4, byteLength, true);
    content.set(new Uint8Array(buffer, byteOffset, byteLength), at + 8);
    at += 8 + byteLength;
  }
  return sha256(content);
}
