export { ArtifactError } from "./errors.js";
export type * from "./model.js";
export { type ReadOptions, readArtifact } from "./reader/artifact.js";
export type * from "./reader/meta.js";
