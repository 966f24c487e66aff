export { ArtifactError } from "../errors.js";
export { type Rig, RigLoader } from "./RigLoader.js";
export { type RootMotion, rootMotion } from "./root-motion.js";
