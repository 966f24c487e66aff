// Names and extras, as three.js wants them.

import { PropertyBinding } from "three";
import { isObject, type Json } from "../reader/shapes.js";

export function userDataOf(extras: Json | undefined): Record<string, unknown> {
  if (extras === null || extras === undefined) return {};
  return isObject(extras) ? { ...extras } : { extras };
}

/** A track finds its object by name, so each object needs one of its own, without the signs that tracks reserve. */
export class Names {
  readonly #wanted: Set<string>;
  readonly #given = new Set<string>();
  readonly #lastSuffix = new Map<string, number>();

  /** No name that is made up or given a suffix takes the place of one in `wanted`. */
  constructor(wanted: (string | null)[]) {
    this.#wanted = new Set(wanted.map(sanitize));
  }

  /** For a name among the wanted ones: its first bearer keeps it. */
  claim(name: string | null, fallback: string): string {
    const plain = sanitize(name);
    if (!plain || this.#given.has(plain)) return this.invent(name, fallback);
    this.#given.add(plain);
    return plain;
  }

  invent(name: string | null, fallback: string): string {
    const stem = sanitize(name) || fallback;
    let suffix = this.#lastSuffix.get(stem) ?? 0;
    let unique = stem;
    while (this.#given.has(unique) || this.#wanted.has(unique)) unique = `${stem}_${++suffix}`;
    this.#lastSuffix.set(stem, suffix);
    this.#given.add(unique);
    return unique;
  }
}

function sanitize(name: string | null): string {
  return PropertyBinding.sanitizeNodeName(name ?? "");
}
