export { ArtifactError } from "../errors.js";
export { RigScene } from "./levels.js";
export { type Rig, RigLoader } from "./RigLoader.js";
export { type RootMotion, rootMotion } from "./root-motion.js";
