import { refuse } from "../errors.js";

export function compileModule(base64: string): Promise<WebAssembly.Module> {
  return WebAssembly.compile(bytesOf(base64));
}

export function outOfMemory(): never {
  return refuse("OUT_OF_MEMORY", "there is not enough memory to decode the artifact");
}

/** Valid until the memory next grows. An address above 2 GiB arrives negative. */
export function view({ memory }: { memory: WebAssembly.Memory }, address: number, bytes: number): Uint8Array {
  return new Uint8Array(memory.buffer, address >>> 0, bytes);
}

function bytesOf(text: string): Uint8Array<ArrayBuffer> {
  const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  if (fromBase64) return fromBase64(text); // Since 2025.
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}
