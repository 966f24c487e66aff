import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSamePoses } from "./support/posing.js";
import { needsCorpus, reference } from "./support/python.js";

for (const flags of [[], ["--tolerance", "0.05%"]]) {
  test(`three.js poses the corpus as the Python player does: ${flags.join(" ") || "exact"}`, needsCorpus, async (t) => {
    const { index, read } = reference("poses", "corpus", ...flags);
    let [worst, poses] = [0, 0];
    for (const entry of index) {
      worst = Math.max(worst, await assertSamePoses(entry, read));
      poses += entry.samples.length;
    }
    assert.ok(index.length > 0 && poses > index.length);
    t.diagnostic(`${index.length} models, ${poses} poses, at most ${worst.toExponential(1)} of the size apart`);
  });
}
