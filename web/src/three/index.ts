export { type Rig, RigLoader } from "./RigLoader.js";
