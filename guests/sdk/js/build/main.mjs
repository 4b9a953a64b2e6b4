/** Builds a JavaScript or TypeScript handler for `host build`, which has laid out this folder. */

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { componentize } from "@bytecodealliance/componentize-js";
import { _addPreopen, preopens } from "@bytecodealliance/preview2-shim/filesystem";
import { bundle } from "./bundle.mjs";
import { Deferral } from "./deferral.mjs";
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
  const world = `world javascript { include handler-with-startup; ${imports.map((name) => `import ${name}@0.2.12;`).join(" ")} }`;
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
  const request = JSON.parse(readFileSync(join(SDK, "request.json"), "utf8"));
  // The toolchain is itself a component, and reads the WIT through this shim.
  if (preopens.getDirectories().length === 0) _addPreopen("/", "/");
  const deferral = new Deferral();
  for (;;) {
    const { source, lines, origins, learnt, code, packageFiles } = await bundle(request, deferral);
    if (deferral.drew.size === 0) report({ warnings: learnt.warnings, reads_files: learnt.usesFiles, package_files: packageFiles, code });
    const options = { sourceName: "bundle.js", witPath: writeWorld(learnt.usesFiles), worldName: "javascript", disableFeatures: ["fetch-event"] };
    try {
      writeFileSync(join(SDK, "handler.wasm"), (await componentize(source, options)).component);
      return warnOfDeferral([...deferral.drew].map((id) => learnt.shown(id)));
    } catch (error) {
      const draws = /host-build-draws (\{.*\})/.exec(String(error));
      if (!draws) throw new Error(explain(String(error), lines), { cause: error });
      /** @type {{ part: object, stacks: number[][] }} */
      const { part, stacks } = JSON.parse(draws[1]);
      report(part);
      const modules = stacks.map((stack) => stack.flatMap((line) => origins.get(line)?.file ?? []).filter((id) => learnt.isProjects(id)));
      if (!deferral.add(modules, learnt)) {
        throw new Error("a module draws random values as it loads, which every case would share. Draw them inside a function.", { cause: error });
      }
    }
  }
}

/** @param {string[]} modules */
function warnOfDeferral(modules) {
  if (modules.length === 0) return;
  const effect = "so that code, and what imports it, loads afresh in each case. Draw them inside a function to make cases quicker.";
  report({ warnings: [`random values are drawn while loading ${modules.slice(0, 5).join(", ")}, ${effect}`] });
}

try {
  await main();
} catch (error) {
  report({ error: stripVTControlCharacters(error instanceof Error ? error.message : String(error)).trim() });
  process.exitCode = 1;
}
