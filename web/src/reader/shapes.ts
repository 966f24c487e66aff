// Checks that JSON has a shape, and gives it that shape's type.

import { checkLimit, malformed } from "../errors.js";
import { LIMITS } from "../layout.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
/** Returns the value with its defaults filled in, or refuses it. `path` names it in the message. */
export type Shape<T> = (value: unknown, path: string) => T;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function shape<T>(what: string, test: (value: unknown) => boolean): Shape<T> {
  return (value, path) => (test(value) ? (value as T) : malformed(`${path} must be ${what}`));
}

export const text = shape<string>(
  "Unicode text",
  (value) => typeof value === "string" && !/\p{Surrogate}/u.test(value),
);
export const flag = shape<boolean>("true or false", (value) => typeof value === "boolean");
export const number = shape<number>("a number", Number.isFinite);
export const integer = shape<number>("an integer", Number.isInteger);
export const amount = shape<number>("a number, 0 or more", (value) => Number.isFinite(value) && (value as number) >= 0);
export const count = shape<number>("a count", (value) => typeof value === "number" && (value & 0x7fffffff) === value);
export const object = shape<JsonObject>("an object", isObject);

const array = shape<unknown[]>("a list", Array.isArray);

/** JSON that is carried over from the source. */
export function anything(value: unknown, path: string, depth = 1): Json {
  if (typeof value === "number") number(value, path);
  if (typeof value === "string") text(value, path);
  if (typeof value === "object" && value !== null) {
    checkLimit(`levels of JSON in ${path}`, depth, LIMITS.jsonDepth);
    for (const item of [...Object.keys(value), ...Object.values(value)]) anything(item, path, depth + 1);
  }
  return (value ?? null) as Json;
}

export const anyObject: Shape<JsonObject> = (value, path) => object(anything(value, path), path);

export function oneOf<const T>(...choices: T[]): Shape<T> {
  return shape(`one of ${choices.join(", ")}`, (value) => choices.includes(value as T));
}

/** A key that may be left out, and is then read as if it held `fallback`. */
export function optional<T>(inner: Shape<T>, fallback: unknown): Shape<T> {
  return (value, path) => inner(value === undefined ? fallback : value, path);
}

export function nullable<T>(inner: Shape<T>): Shape<T | null> {
  return (value, path) => (value === undefined || value === null ? null : inner(value, path));
}

export function list<T>(inner: Shape<T>): Shape<T[]> {
  return optional((value, path) => array(value, path).map((item, at) => inner(item, `${path}/${at}`)), []);
}

export function vector(...fallback: number[]): Shape<number[]> {
  const fits = (value: unknown) =>
    Array.isArray(value) && value.length === fallback.length && value.every(Number.isFinite);
  return optional(shape(`${fallback.length} numbers`, fits), fallback);
}

export function dictionary<T>(inner: Shape<T>): Shape<Record<string, T>> {
  return optional((value, path) => {
    const entries = Object.entries(object(value, path));
    return Object.fromEntries(entries.map(([key, item]) => [key, inner(item, `${path}/${key}`)]));
  }, {});
}

/** An object with these keys. Other keys are ignored. */
export function record<T>(fields: { [K in keyof T]: Shape<T[K]> }): Shape<T> {
  return (value, path) => {
    const given = object(value, path);
    const result = {} as T;
    for (const key in fields) result[key] = fields[key](given[key], `${path}/${key}`);
    return result;
  };
}
