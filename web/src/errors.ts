/** The bytes are not a valid artifact. `rigc explain CODE` describes each `code`. */
export class ArtifactError extends Error {
  override readonly name = "ArtifactError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(`${code}: ${message}`, options);
    this.code = code;
  }
}

export function refuse(code: string, message: string): never {
  throw new ArtifactError(code, message);
}

export function malformed(message: string): never {
  refuse("ARTIFACT_MALFORMED", message);
}

/** Refuses an index that is not from `first` up to, but without, `count`. */
export function checkIndex(what: string, index: number, count: number, first = 0): void {
  if (!(index >= first && index < count))
    refuse("ARTIFACT_INDEX", `${what} is ${index}, outside ${first} to ${count - 1}`);
}

export function checkLimit(what: string, count: number, limit: number, code = "RESOURCE_LIMIT"): void {
  if (count > limit) refuse(code, `${count} ${what} are over the limit of ${limit}`);
}
