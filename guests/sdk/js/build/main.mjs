/** Builds a JavaScript or TypeScript handler or MCP server for `host build`, which has laid out this folder. */

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { componentize } from "@bytecodealliance/componentize-js";
import { _addPreopen, preopens } from "@bytecodealliance/preview2-shim/filesystem";
import wizer from "@bytecodealliance/wizer";
import { bundle, survey } from "./bundle.mjs";
import { Deferral } from "./deferral.mjs";
import { SDK } from "./plugin.mjs";

const LOAD_CPU_SECONDS = 300;
/** After so many, a server's packages all load when it starts. */
const MAX_ATTEMPTS = 6;
const OUTSIDE = "What cannot run in the sandbox can be scored outside it, uncontained, with `host run --command`.";

/** @param {object} part */
function report(part) {
  console.log(`\nhost-build-report ${JSON.stringify(part)}`);
}

/** The component's world, with what the runtime takes from WASI. @param {import("./plugin.mjs").Sandbox} learnt */
function writeWorld({ usesFiles, usesNative, usesMatrices, isServer }) {
  const wit = join(SDK, "wit");
  cpSync(join(SDK, "node_modules/@bytecodealliance/jco/lib/wit/builtin/0.2.12"), join(wit, "deps"), { recursive: true });
  const sockets = isServer ? ["sockets/instance-network", "sockets/ip-name-lookup", "sockets/tcp-create-socket"] : [];
  const imports = ["cli/environment", ...(usesFiles || isServer ? ["filesystem/preopens"] : []), ...sockets].map((name) => `import wasi:${name}@0.2.12;`);
  if (usesNative) imports.push("import setup;");
  if (usesMatrices) imports.push("import matrices;");
  const world = `world javascript { include ${isServer ? "mcp-handler" : "handler-with-startup"}; ${imports.join(" ")} }`;
  writeFileSync(join(wit, "javascript.wit"), `package agent:handler@0.1.0;\n${world}\n`);
  return wit;
}

/** Wizer loads the code with the bundle's folder alone, and no variable or network. This adds a limit of time. */
function limitedWizer() {
  const path = join(SDK, "wizer");
  writeFileSync(path, `#!/bin/sh\nulimit -t ${LOAD_CPU_SECONDS}\nexec '${wizer.replaceAll("'", "'\\''")}' "$@"\n`, { mode: 0o700 });
  return path;
}

/**
 * What the code threw at build time, from the engine's output.
 * @param {string} output @param {Map<number, { file: string, line: number }>} origins @param {import("./plugin.mjs").Sandbox} learnt
 */
function explain(output, origins, learnt) {
  if (/killed by signal: SIG(XCPU|KILL)/.test(output)) return `loading the code took over ${LOAD_CPU_SECONDS} s of CPU, or all memory`;
  const thrown = /^(?:\S*bundle\.js:\d+:\d+ )(.*)$/m.exec(output);
  const frames = Array.from(output.matchAll(/bundle\.js:(\d+):\d+/g)).flatMap(([, line]) => origins.get(Number(line)) ?? []);
  const places = [frames.find(({ file }) => learnt.isProjects(file)), frames.find(({ file }) => learnt.isAuthors(file))];
  const shown = new Set(places.flatMap((it) => (it ? `${learnt.shown(it.file)}:${it.line}` : [])));
  const isOwnFault = frames.length > 0 && learnt.isAuthors(frames[0].file);
  const remedy = isOwnFault || learnt.isServer ? "" : `\n${OUTSIDE}`;
  return `${thrown?.[1] ?? output}${shown.size > 0 ? ` (at ${[...shown].join(", from ")})` : ""}${remedy}`;
}

async function main() {
  const learnt = await survey(JSON.parse(readFileSync(join(SDK, "request.json"), "utf8")));
  report({ warnings: learnt.warnings, reads_files: learnt.usesFiles, package_files: learnt.packageFiles.map((path) => learnt.shown(path)) });
  // The toolchain is itself a component, and reads the WIT through this shim.
  if (preopens.getDirectories().length === 0) _addPreopen("/", "/");
  const options = { sourceName: "bundle.js", witPath: writeWorld(learnt), worldName: "javascript", disableFeatures: ["fetch-event"], wizerBin: limitedWizer() };
  const deferral = new Deferral(learnt);
  for (let attempt = 1; ; attempt++) {
    const { source, origins, code } = await bundle(learnt, deferral);
    try {
      writeFileSync(join(SDK, "handler.wasm"), (await componentize(source, options)).component);
      return report({ code, warnings: learnt.isServer ? [] : deferralWarnings([...deferral.acted].map((id) => learnt.shown(id))) });
    } catch (error) {
      const found = /host-build-acts (\{.*\})/.exec(String(error));
      if (!found) throw new Error(explain(String(error), origins, learnt), { cause: error });
      /** @type {{ part: object, acts: import("../runtime/snapshot.ts").EarlyAct[] }} */
      const { part, acts } = JSON.parse(found[1]);
      report(learnt.isServer ? { warnings: acts.flatMap((it) => (it.error ? `the server will fail if it loads a package that threw ${it.error}` : [])) } : part);
      if (deferral.add(acts, origins) && !(learnt.isServer && attempt >= MAX_ATTEMPTS)) continue;
      if (!learnt.isServer || deferral.preloaded.length === 0) {
        throw new Error("a module draws random values as it loads, which every case would share. Draw them inside a function.", { cause: error });
      }
      report({ warnings: ["none of the server's packages could stay in the snapshot, so it starts slowly"] });
      deferral.preloaded = [];
    }
  }
}

/** @param {string[]} modules */
function deferralWarnings(modules) {
  const effect = "so that code, and what imports it, loads afresh in each case. Draw them inside a function to make cases quicker.";
  return modules.length > 0 ? [`random values are drawn while loading ${modules.slice(0, 5).join(", ")}, ${effect}`] : [];
}

try {
  await main();
} catch (error) {
  report({ error: stripVTControlCharacters(error instanceof Error ? error.message : String(error)).trim() });
  process.exitCode = 1;
}
