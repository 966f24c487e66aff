import { test } from "node:test";
import { python } from "./support/python.js";

// The project's Chromium driver is in Python, so these tests are too.
test("the example page works in Chromium", (t) => {
  t.diagnostic(python("-m", "pytest", "-q", "web/tests/browser").trim());
});
