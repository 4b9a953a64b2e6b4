/** Builds a JavaScript or TypeScript handler for `host build`, which has laid out this folder. */

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { componentize } from "@bytecodealliance/componentize-js";
import { _addPreopen, preopens } from "@bytecodealliance/preview2-shim/filesystem";
import { bundle } from "./bundle.mjs";
import { SDK } from "./plugin.mjs";

/** @param {object} part */
function report(part) {
  console.log(`\nhost-build-report ${JSON.stringify(part)}`);
}

/** The handler's world, with what the runtime takes from WASI. @param {boolean} usesFiles */
function writeWorld(usesFiles) {
  const wit = join(SDK, "wit");
  cpSync(join(SDK, "node_modules/@bytecodealliance/jco/lib/wit/builtin/0.2.12"), join(wit, "deps"), { recursive: true });
  const imports = ["wasi:cli/environment", ...(usesFiles ? ["wasi:filesystem/preopens"] : [])];
  const world = `world javascript { include handler; ${imports.map((name) => `import ${name}@0.2.12;`).join(" ")} }`;
  writeFileSync(join(wit, "javascript.wit"), `package agent:handler@0.1.0;\n${world}\n`);
  return wit;
}

/** What the author's module threw at build time, from the engine's output. @param {string} output @param {Record<number, string>} lines */
function explain(output, lines) {
  const thrown = /^(?:\S*bundle\.js:\d+:\d+ )(.*)$/m.exec(output);
  const place = Array.from(output.matchAll(/bundle\.js:(\d+):\d+/g), ([, line]) => lines[Number(line)]).find(Boolean);
  return `${thrown?.[1] ?? output}${place ? ` (at ${place})` : ""}`;
}

async function main() {
  const { source, lines, learnt } = await bundle(JSON.parse(readFileSync(join(SDK, "request.json"), "utf8")));
  report({ warnings: learnt.warnings, reads_files: learnt.usesFiles });
  // The toolchain is itself a component, and reads the WIT through this shim.
  if (preopens.getDirectories().length === 0) _addPreopen("/", "/");
  const options = { sourceName: "bundle.js", witPath: writeWorld(learnt.usesFiles), worldName: "javascript", disableFeatures: ["fetch-event"] };
  try {
    writeFileSync(join(SDK, "handler.wasm"), (await componentize(source, options)).component);
  } catch (error) {
    throw new Error(explain(String(error), lines), { cause: error });
  }
}

try {
  await main();
} catch (error) {
  report({ error: stripVTControlCharacters(error instanceof Error ? error.message : String(error)).trim() });
  process.exitCode = 1;
}
