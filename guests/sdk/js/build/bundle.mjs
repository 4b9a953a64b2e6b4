/** Bundles the author's code, its packages and the runtime into the one module that the engine loads. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, resolve } from "node:path";
import { rolldown } from "rolldown";
import { engineCompatPlugin } from "../node_modules/@bytecodealliance/jco/dist/engine-compat.js";
import { nodeBuiltinPlugin, nodeErrorGlobals, nodeGlobals } from "../node_modules/@bytecodealliance/jco/dist/node-builtins/index.js";
import { packageData } from "./package-data.mjs";
import { PRELOAD, Sandbox, SDK } from "./plugin.mjs";

/** @param {import("./plugin.mjs").Request} request @param {import("./deferral.mjs").Deferral} deferral */
export async function bundle(request, deferral) {
  // What the first pass learns of the code decides what the second adds.
  const learnt = new Sandbox(request);
  let chunk = await generate(learnt, new Sandbox(request), deferral);
  const data = packageData(learnt.usesFiles ? learnt.placedPackages : [], (path) => learnt.shown(path));
  learnt.warnings.push(...data.warnings);
  if (learnt.usesNormalize || learnt.usesAsyncHooks || data.files.length > 0) {
    chunk = await generate(new Sandbox(request, data.files), learnt, deferral);
  }
  const origins = originsOfLines(chunk);
  const authors = [...origins].filter(([, { file }]) => learnt.isAuthors(file));
  /** @type {Record<number, string>} */
  const lines = Object.fromEntries(authors.map(([number, { file, line }]) => [number, `${learnt.shown(file)}:${line}`]));
  const source = `globalThis.authorsLines = ${JSON.stringify(lines)};\n${chunk.code}`;
  const code = chunk.moduleIds.filter((id) => learnt.isProjects(id)).map((id) => learnt.shown(id));
  return { source, lines, origins, learnt, code, packageFiles: data.files.map((path) => learnt.shown(path)) };
}

/** @param {Sandbox} sandbox @param {Sandbox} needs @param {import("./deferral.mjs").Deferral} deferral */
async function generate(sandbox, needs, { drew, preloaded }) {
  const { project } = sandbox.request;
  const input = join(SDK, "entry.mjs");
  const entry = JSON.stringify(sandbox.entry);
  const statements = [
    'import "./runtime/globals.ts";',
    needs.usesNormalize ? 'import "./runtime/normalize.ts";' : "",
    'import { adopt, defer } from "./runtime/exports.ts";',
    'import { sealSnapshot } from "./runtime/snapshot.ts";',
    'export { detector, assistant, monitor, driftMonitor, startup } from "./runtime/exports.ts";',
    ...preloaded.map((id) => `import ${JSON.stringify(PRELOAD + id)};`),
    drew.size > 0 ? `defer(() => import(${entry})); sealSnapshot({});` : `import * as handler from ${entry}; sealSnapshot(adopt(handler));`,
  ];
  writeFileSync(input, statements.join("\n"));

  // The engine's own errors carry the stacks that name the author's line.
  const errors = nodeErrorGlobals();
  const globals = Object.entries(nodeGlobals({ processModule: join(SDK, "runtime/process.ts") }));
  const build = await rolldown({
    input,
    cwd: project,
    platform: "neutral",
    logLevel: "silent",
    resolve: { mainFields: ["module", "main"], conditionNames: conditions(project) },
    plugins: [sandbox.plugin(), ...[nodeBuiltinPlugin({ imports: [], exports: [] }), engineCompatPlugin()].map(keepingLines)],
    transform: {
      // jco's AsyncLocalStorage follows promises, and so needs `await` lowered to them.
      target: needs.usesAsyncHooks ? "es2016" : "es2022",
      inject: Object.fromEntries(globals.filter(([name]) => !(name in errors))),
    },
  });
  try {
    // Without comments, the bundle holds no path of this machine.
    const { output } = await build.generate({ format: "esm", codeSplitting: false, sourcemap: "hidden", dir: SDK, comments: false });
    if (sandbox.error) throw new Error(sandbox.error);
    return { code: output[0].code.replace(/^\s*\/\/#(end)?region.*$/gm, (line) => line.replace(/.+/g, "")), map: output[0].map, moduleIds: output[0].moduleIds };
  } catch (error) {
    throw sandbox.error ? new Error(sandbox.error) : error;
  } finally {
    await build.close();
  }
}

/** Which of a package's builds the project asks for, such as `browser`. @param {string} project @returns {string[] | undefined} */
function conditions(project) {
  const path = join(project, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8").trimStart()).hostBuild?.conditions : undefined;
}

/**
 * jco's transforms edit within a line and give no source map, which would lose the module's lines.
 * @param {any} plugin @returns {import("rolldown").Plugin}
 */
function keepingLines(plugin) {
  return {
    ...plugin,
    transform(code, id) {
      const edited = plugin.transform(code, id);
      return edited && { code: edited, map: null };
    },
  };
}

/**
 * @param {{ code: string, map: import("rolldown").SourceMap | null }} chunk
 * @returns {Map<number, { file: string, line: number }>} by the line's number in the final source
 */
function originsOfLines({ code, map }) {
  const decoded = new SourceMap(JSON.parse(String(map)));
  const origins = new Map();
  for (const [index, text] of code.split("\n").entries()) {
    const found = decoded.findEntry(index, Math.max(text.search(/\S/), 0));
    if (!("originalSource" in found) || found.generatedLine !== index || found.originalSource?.includes("\0") !== false) continue;
    // Lines count from 1, and the table of the author's lines takes the first.
    origins.set(index + 2, { file: resolve(SDK, found.originalSource), line: found.originalLine + 1 });
  }
  return origins;
}
