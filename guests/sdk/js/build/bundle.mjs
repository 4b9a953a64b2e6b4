/** Bundles the author's code, its packages and the runtime into the one module that the engine loads. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, resolve } from "node:path";
import { rolldown } from "rolldown";
import { scan } from "rolldown/experimental";
import { engineCompatPlugin } from "../node_modules/@bytecodealliance/jco/dist/engine-compat.js";
import { nodeBuiltinPlugin, nodeErrorGlobals, nodeGlobals } from "../node_modules/@bytecodealliance/jco/dist/node-builtins/index.js";
import { packageData } from "./package-data.mjs";
import { PRELOAD, Sandbox, SDK } from "./plugin.mjs";
import { isServer } from "./server.mjs";

const SDK_SERVER = "/@modelcontextprotocol/sdk/dist/esm/server/index.js";
const FORMATTERS = ["Collator", "DateTimeFormat", "ListFormat", "NumberFormat", "PluralRules", "RelativeTimeFormat", "Segmenter"];

/**
 * A first pass over the code. What it learns decides what the bundle holds.
 * @param {import("./plugin.mjs").Request} request
 */
export async function survey(request) {
  const look = async (/** @type {boolean} */ asServer) => {
    const sandbox = new Sandbox(request, asServer);
    await explained(sandbox, scan(options(sandbox, [`import ${JSON.stringify(sandbox.entry)};`], false)));
    return sandbox;
  };
  let learnt = await look(Boolean(request.fence));
  if (!request.fence && isServer(learnt)) learnt = await look(true);
  if (request.fence && !learnt.servesStdio) {
    throw new Error(`it is no MCP server that can be built: neither ${request.entry} nor what it imports serves MCP on standard input and output`);
  }
  if (request.fence) learnt.placedPackages.add(request.project);
  const data = packageData(learnt.usesFiles ? learnt.placedPackages : [], (path) => learnt.shown(path), request.project);
  learnt.warnings.push(...data.warnings);
  learnt.packageFiles = data.files;
  return learnt;
}

/** @param {Sandbox} learnt @param {import("./deferral.mjs").Deferral} deferral */
export async function bundle(learnt, deferral) {
  const statements = [
    'import "./runtime/globals.ts";',
    learnt.usesNormalize ? 'import "./runtime/normalize.ts";' : "",
    learnt.usesFiles || learnt.isServer ? 'import "./runtime/buffer.ts";' : "",
    ...(learnt.isServer ? serverEntry : handlerEntry)(learnt, deferral),
  ];
  const chunk = await generate(new Sandbox(learnt.request, learnt.isServer, learnt.packageFiles), statements, learnt.usesAsyncHooks);
  const origins = originsOfLines(chunk);
  const source = `globalThis.bundlePlaces = JSON.parse(${JSON.stringify(JSON.stringify(placesOf(origins, learnt)))});\n${chunk.code}`;
  return { source, origins, code: chunk.moduleIds.filter((id) => learnt.isProjects(id)).map((id) => learnt.shown(id)) };
}

/** @param {Sandbox} learnt @param {import("./deferral.mjs").Deferral} deferral */
function handlerEntry(learnt, { acted, preloaded }) {
  const entry = JSON.stringify(learnt.entry);
  return [
    'import { adopt, defer } from "./runtime/exports.ts";',
    'import { sealSnapshot } from "./runtime/snapshot.ts";',
    'export { detector, assistant, monitor, driftMonitor, startup } from "./runtime/exports.ts";',
    ...(acted.size > 0 ? preloaded : []).map((id) => `import ${JSON.stringify(PRELOAD + id)};`),
    acted.size > 0 ? `defer(() => import(${entry})); sealSnapshot({});` : `import * as handler from ${entry}; sealSnapshot(adopt(handler));`,
  ];
}

/** @param {Sandbox} learnt @param {import("./deferral.mjs").Deferral} deferral */
function serverEntry(learnt, { preloaded, snapshotted }) {
  const loaders = preloaded.map((id) => `async () => { await import(${JSON.stringify(PRELOAD + id)}); }`);
  const sdk = preloaded.length > 0 && snapshotted.find((id) => id.endsWith(SDK_SERVER));
  const rehearsed = sdk ? [sdk, join(sdk, "../../types.js")].map((id) => `await import(${JSON.stringify(id)})`) : undefined;
  return [
    'import { rehearse } from "./runtime/rehearsal.ts";',
    'import { setMain } from "./runtime/server.ts";',
    'import { loadPackages, sealSnapshot } from "./runtime/snapshot.ts";',
    'export { mcpServer } from "./runtime/server.ts";',
    `setMain(${JSON.stringify(learnt.placed(learnt.entry))}, () => import(${JSON.stringify(learnt.entry)}));`,
    `await loadPackages([${loaders.join(",\n")}]);`,
    // It only saves time, so a release that it does not fit starts without.
    rehearsed ? `try { await rehearse(${rehearsed.join(", ")}); } catch {}` : "",
    'sealSnapshot({ kinds: ["mcp-server"] });',
  ];
}

/** @param {Sandbox} sandbox @param {string[]} statements @param {boolean} lowersAwait @returns {import("rolldown").InputOptions} */
function options(sandbox, statements, lowersAwait) {
  const { project, fence } = sandbox.request;
  const input = join(SDK, "entry.mjs");
  writeFileSync(input, statements.join("\n"));

  // The engine's own errors carry the stacks that name the author's line.
  const errors = nodeErrorGlobals();
  const globals = Object.entries(nodeGlobals({ processModule: join(SDK, "runtime/process.ts") })).filter(([name]) => !(name in errors));
  const formatters = sandbox.isServer ? FORMATTERS.map((name) => [`Intl.${name}`, [join(SDK, "runtime/intl.ts"), name]]) : [];
  return {
    input,
    cwd: project,
    platform: "neutral",
    logLevel: "silent",
    // A stranger's tsconfig.json could name any file.
    ...(fence ? { tsconfig: false } : {}),
    // A server gets the builds that Node would load, and a handler those that need least of Node.
    resolve: sandbox.isServer
      ? { mainFields: ["main", "module"], conditionNames: (fence ? undefined : conditions(project)) ?? ["node"] }
      : { mainFields: ["module", "main"], conditionNames: conditions(project) },
    plugins: [sandbox.plugin(), ...[nodeBuiltinPlugin({ imports: [], exports: [] }), engineCompatPlugin()].map(keepingLines)],
    // jco's AsyncLocalStorage follows promises, and so needs `await` lowered to them.
    transform: { target: lowersAwait ? "es2016" : "es2022", inject: Object.fromEntries([...globals, ...formatters]) },
  };
}

/** The sandbox's own account of a failure says more than the bundler's. @template T @param {Sandbox} sandbox @param {Promise<T>} work */
async function explained(sandbox, work) {
  await Promise.allSettled([work]);
  const error = sandbox.error ?? sandbox.firstUnmet();
  if (error) throw new Error(error);
  return work;
}

/** @param {Sandbox} sandbox @param {string[]} statements @param {boolean} lowersAwait */
async function generate(sandbox, statements, lowersAwait) {
  const build = await rolldown(options(sandbox, statements, lowersAwait));
  try {
    // Without comments, the bundle holds no path of this machine.
    const { output } = await explained(sandbox, build.generate({ format: "esm", codeSplitting: false, sourcemap: "hidden", dir: SDK, comments: false }));
    return { code: output[0].code.replace(/^\s*\/\/#(end)?region.*$/gm, (line) => line.replace(/.+/g, "")), map: output[0].map, moduleIds: output[0].moduleIds };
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
    // A line may begin with code of the bundler's, which comes from nowhere.
    for (const column of [text.length, Math.max(text.search(/\S/), 0)]) {
      const found = decoded.findEntry(index, column);
      if (!("originalSource" in found) || found.generatedLine !== index || found.originalSource?.includes("\0") !== false) continue;
      // Lines count from 1, and the table of places takes the first.
      origins.set(index + 2, { file: resolve(SDK, found.originalSource), line: found.originalLine + 1 });
    }
  }
  return origins;
}

/** What the runtime needs of `origins`: the author's lines, and the packages' files. @param {ReturnType<typeof originsOfLines>} origins @param {Sandbox} learnt */
function placesOf(origins, learnt) {
  /** @type {typeof bundlePlaces} */
  const places = { starts: [0], files: [-1], lines: [0], names: [] };
  /** @type {Map<string, { index: number, isAuthors: boolean }>} */
  const known = new Map();
  let previous = 0;
  for (const [start, { file, line }] of origins) {
    const about = known.get(file) ?? { index: learnt.isProjects(file) ? places.names.push(learnt.shown(file)) - 1 : -1, isAuthors: learnt.isAuthors(file) };
    known.set(file, about);
    /** @type {(from: number, index: number, own: number) => void} */
    const add = (from, index, own) => {
      if (index === places.files.at(-1) && own === places.lines.at(-1)) return;
      places.starts.push(from);
      places.files.push(index);
      places.lines.push(own);
    };
    // The lines between two modules are the bundler's.
    if (about.index !== places.files.at(-1) && start > previous + 1) add(previous + 1, -1, 0);
    add(start, about.index, about.isAuthors ? line : 0);
    previous = start;
  }
  places.starts.push(previous + 1);
  places.files.push(-1);
  places.lines.push(0);
  return places;
}
