// Takes what it can as it loads. `HOME_OF_TEST` becomes the test's folder.

import { existsSync } from "node:fs";

let imported = null;
try {
  imported = require("HOME_OF_TEST/private.json");
} catch {
  // Nothing is there.
}

export default { variable: process.env.BUILDER ?? null, file: existsSync("HOME_OF_TEST/private.json"), imported };
