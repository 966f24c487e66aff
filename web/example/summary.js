// What a file is, in a few words.

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {import("rigc").Artifact} artifact */
export function summaryOf({ meta: { census }, sections }) {
  if (!census.draws) {
    const nodes = counted(census.nodes, "node");
    const holds = census.clips ? `Clips only: ${counted(census.clips, "clip")} for ${nodes}` : `A skeleton of ${nodes}`;
    return `${holds}. It has no mesh, so its bones are drawn.`;
  }
  // The census counts a joint once for each skin that lists it.
  const joints = counted(new Set(sections.JOIN).size, "joint");
  const skins = census.skins > 1 ? ` in ${census.skins} skins` : "";
  return `${counted(census.triangles, "triangle")}, ${census.skins ? joints + skins : "no skin"}`;
}
