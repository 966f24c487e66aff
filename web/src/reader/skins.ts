import { cutter, sum } from "../arrays.js";
import { checkBounded } from "../checks/numbers.js";
import { checkIndex, checkLimit, malformed, refuse } from "../errors.js";
import type { Hierarchy } from "../hierarchy.js";
import { PROFILES } from "../layout.js";
import { inverseBind, isSingular } from "../matrices.js";
import type { Format, Skin } from "../model.js";
import type { Meta } from "./meta.js";
import type { SectionReader } from "./sections.js";

export function checkSkinLimits({ skins }: Meta, format: Format): void {
  if (format.skinned !== skins.length > 0) malformed(`${format.name} cannot hold ${skins.length} skins`);
  const profile = PROFILES[format.profile];
  checkLimit("skins", skins.length, profile.skins, "MODEL_SKIN_LIMIT");
  for (const { joint_count } of skins) {
    if (joint_count === 0) refuse("SKIN_JOINT_LIMIT", "a skin has no joint");
    checkLimit("joints in a skin", joint_count, profile.skinJoints, "SKIN_JOINT_LIMIT");
  }
  const joints = sum(skins, (skin) => skin.joint_count);
  checkLimit("joints", joints, profile.modelJoints, "MODEL_JOINT_LIMIT");
}

export function readSkins(meta: Meta, hierarchy: Hierarchy, reader: SectionReader): Skin[] {
  const count = sum(meta.skins, (skin) => skin.joint_count);
  const joints = reader.read("JOIN", count);
  for (const joint of joints) checkIndex("a joint's node", joint, meta.node_names.length);
  const nextJoints = cutter(joints);
  const nextBinds = cutter(reader.read("IBMS", count));
  const nextBounds = cutter(reader.read("IBOX", count));
  return meta.skins.map((record, index) => {
    const skin = {
      ...record,
      joints: nextJoints(record.joint_count),
      inverseBinds: nextBinds(record.joint_count * 12),
      influenceBounds: nextBounds(record.joint_count * 6),
    };
    checkSkin(skin, `skin ${index}`, hierarchy);
    return skin;
  });
}

function checkSkin(skin: Skin, label: string, hierarchy: Hierarchy): void {
  const { joints, skeleton } = skin;
  if (new Set(joints).size < joints.length) refuse("DUPLICATE_ELEMENTS", `${label} lists a joint twice`);
  if (joints.some((joint) => !hierarchy.inScene(joint))) {
    refuse("NODE_SKIN_NO_SCENE", `${label} has a joint outside the scene`);
  }
  if (joints.some((joint) => hierarchy.tops[joint] !== hierarchy.tops[joints[0]])) {
    refuse("SKIN_NO_COMMON_ROOT", `the joints of ${label} share no ancestor`);
  }
  if (skeleton !== null) {
    checkIndex("a skin's skeleton", skeleton, hierarchy.order.length);
    if (joints.some((joint) => !hierarchy.isAtOrAbove(skeleton, joint))) {
      refuse("SKIN_SKELETON_INVALID", `the skeleton of ${label} is not above its joints`);
    }
  }
  checkBounded("IBMS", skin.inverseBinds);
  if (joints.some((_, joint) => isSingular(inverseBind(skin, joint)))) {
    refuse("IBM_SINGULAR", `${label} has a singular inverse bind`);
  }
}
