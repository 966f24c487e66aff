export { ArtifactError } from "../errors.js";
export { type Rig, RigLoader } from "./RigLoader.js";
