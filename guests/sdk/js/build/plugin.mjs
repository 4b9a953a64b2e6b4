/** Decides what each import means in the sandbox. It runs before jco's own plugin. */

import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, posix, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { unenvModule } from "../node_modules/@bytecodealliance/jco/dist/node-builtins/unenv.js";
import { packageOf } from "./package-data.mjs";
import { completed, isOptional, wholeStandIn } from "./stand-ins.mjs";
import { normalisationTables } from "./unicode.mjs";

/** @typedef {{ project: string, entry: string, tools: string, files: string[], filesError: string | null }} Request */

export const SDK = dirname(dirname(fileURLToPath(import.meta.url)));
const MOUNT = "/handler";
const LACKING = "\0lacking:";
const STAND_IN = "\0stand-in:";
const COMPLETED = "\0completed:";
/** Marks an import that must run during the build, though nothing uses it. */
export const PRELOAD = "preload:";

/** jco's other built-ins call a host that is Node itself. */
const FROM_JCO = /^(assert|async_hooks|buffer|crypto|diagnostics_channel|domain|events|module|path|perf_hooks|querystring|readline|stream|string_decoder|timers|url|util|vm)(\/|$)/;

/** @type {Record<string, string>} */
const REPLACED = {
  fs: join(SDK, "runtime/fs.ts"),
  "fs/promises": join(SDK, "runtime/fs-promises.ts"),
  process: join(SDK, "runtime/process.ts"),
  "stream/web": join(SDK, "runtime/stream-web.ts"),
  punycode: unenvModule("node:punycode", {}),
  // Logging libraries ask these about the terminal.
  os: unenvModule("node:os", {}),
  tty: unenvModule("node:tty", {}),
  console: unenvModule("node:console", {}),
};

/** The Node that builds may be too old to know it. */
const SQLITE = "node:sqlite";

/** These lack some of Node's exports. */
const PARTIAL = ["crypto", "fs", "fs/promises", "process"];

const LOCALE_BOUND = /\bIntl\.|\.localeCompare\(|\.toLocale\w+\(|RegExp\(.*\\\\[pP]\{/;

export class Sandbox {
  /** @type {string[]} */ warnings = [];
  /** @type {string | undefined} */ error;
  usesFiles = false;
  usesNormalize = false;
  usesAsyncHooks = false;
  /** Folders of the packages whose code asks where it is. @type {Set<string>} */
  placedPackages = new Set();
  /** Each module's static imports. @type {Map<string, string[]>} */
  imports = new Map();

  /** @param {Request} request @param {string[]} packageFiles */
  constructor(request, packageFiles = []) {
    this.request = request;
    this.packageFiles = packageFiles;
    this.entry = join(request.project, request.entry);
  }

  /** Whether a module comes from the project or its packages, and not from the toolchain. @param {string} id */
  isProjects(id) {
    return !id.startsWith("\0") && !id.startsWith(SDK + sep) && !id.startsWith(this.request.tools + sep);
  }

  /** @param {string} id */
  isAuthors(id) {
    return this.isProjects(id) && !id.includes(`${sep}node_modules${sep}`);
  }

  /** @param {string} id */
  shown(id) {
    return relative(this.request.project, id);
  }

  /** Where a file is in the sandbox. @param {string} path */
  placed(path) {
    // A workspace keeps its packages above the project.
    return posix.join(MOUNT, this.shown(path).replace(/(?<=^|\/)\.\.(?=\/)/g, "_parent"));
  }

  /**
   * A static import fails the build. Any other fails only if it runs, as a `try` may be around it.
   * @param {string} message @param {string} importer @param {string} kind
   */
  lacking(message, importer, kind) {
    const full = `${this.shown(importer)} ${message}`;
    if (kind === "import-statement") this.error ??= full;
    else if (this.isAuthors(importer)) this.warnings.push(`a case that reaches this import will fail: ${full}`);
    return `${LACKING}${encodeURIComponent(full)}.cjs`;
  }

  /**
   * @param {import("rolldown").PluginContext} bundler
   * @param {string} id @param {string} importer @param {import("rolldown").ImportKind} kind
   */
  async resolveForProject(bundler, id, importer, kind) {
    const waysOut = "Use a build of the package for WASI or the browser, or replace it with code of your own.";
    const found = id.startsWith("node:") ? null : await bundler.resolve(id, importer, { kind, skipSelf: true });
    if (id.endsWith(".node") || found?.id.endsWith(".node")) {
      return this.lacking(`needs \`${id}\`, a native extension, which cannot load in WebAssembly. ${waysOut}`, importer, kind);
    }
    // An installed package may bear a built-in's name.
    if (found && (!isBuiltin(id) || this.isProjects(found.id))) return found;
    if (!isBuiltin(id) && id !== SQLITE) {
      return this.lacking(`needs \`${id}\`, which was not found. Check the path, or add the package to package.json.`, importer, kind);
    }
    const name = id.replace(/^node:/, "");
    this.usesFiles ||= name.startsWith("fs");
    this.usesAsyncHooks ||= name === "async_hooks";
    if (PARTIAL.includes(name) && (kind === "import-statement" || name.startsWith("fs"))) return COMPLETED + name;
    if (name in REPLACED) return REPLACED[name];
    const jcos = FROM_JCO.test(name) && (await bundler.resolve(`node:${name}`, importer, { kind, skipSelf: true }));
    if (jcos) return jcos;
    const needs = `needs \`node:${name}\`, a Node built-in that the sandbox lacks. ${waysOut}`;
    if (kind !== "import-statement" && isOptional(readFileSync(importer, "utf8"), id)) return this.lacking(needs, importer, kind);
    if (this.isAuthors(importer)) this.warnings.push(`a case that calls this module will fail: ${this.shown(importer)} ${needs}`);
    return id === SQLITE ? join(SDK, "runtime/sqlite.ts") : `${STAND_IN}${name}.cjs`;
  }

  /** Gives a module the place that its data files have in the sandbox. @param {string} code @param {string} id */
  relocated(code, id) {
    const filename = this.placed(id);
    /** @type {Record<string, string>} */
    const values = { url: `file://${encodeURI(filename)}`, filename, dirname: posix.dirname(filename) };
    const moved = withPlainRequire(code).replace(/(?<!["'`])\bimport\.meta\.(url|filename|dirname)\b/g, (_, name) => JSON.stringify(values[name]));
    const undeclared = ["filename", "dirname"].filter((name) => code.includes(`__${name}`) && !new RegExp(`(const|let|var)\\s+__${name}`).test(code));
    // At the start of the first line, so that no line moves.
    const declarations = undeclared.map((name) => `var __${name} = ${JSON.stringify(values[name])};`).join("");
    return declarations + moved.replace(/^#!/, "//");
  }

  /** @param {string} code @param {string} id */
  review(code, id) {
    this.usesNormalize ||= /\.normalize\b/.test(code);
    const folder = /\b__dirname\b|\b__filename\b|\bimport\.meta\.(url|dirname|filename)\b/.test(code) && packageOf(id);
    if (folder && !`${this.request.project}${sep}`.startsWith(folder + sep) && !(this.isAuthors(id) && !this.shown(id).startsWith(".."))) {
      this.placedPackages.add(folder);
    }
    const line = this.isAuthors(id) ? code.split("\n").findIndex((text) => LOCALE_BOUND.test(text)) : -1;
    if (line >= 0) {
      const gaps = "no Intl, no locales, and \\p{...} only in a literal regular expression";
      this.warnings.push(`${this.shown(id)}:${line + 1} may act otherwise than under Node: the engine has ${gaps}`);
    }
  }

  /** @param {string} id */
  generated(id) {
    if (id.startsWith(LACKING)) {
      const message = decodeURIComponent(id.slice(LACKING.length, -".cjs".length));
      return `module.exports = {}; throw Object.assign(new Error(${JSON.stringify(message)}), { code: "MODULE_NOT_FOUND" });`;
    }
    const helper = join(SDK, "runtime/stand-in.ts");
    if (id.startsWith(STAND_IN)) return wholeStandIn(id.slice(STAND_IN.length, -".cjs".length), helper);
    if (id.startsWith(COMPLETED)) {
      const name = id.slice(COMPLETED.length);
      return completed(name, REPLACED[name] ?? `node:${name}`, helper);
    }
    const { project, files, filesError } = this.request;
    if (id === "\0host-build:files") {
      this.error ??= filesError ?? undefined;
      const paths = [...files.map((file) => join(project, file)), ...this.packageFiles];
      return asModule(Object.fromEntries(paths.map((path) => [this.placed(path), readFileSync(path, "base64")])));
    }
    return id === "\0host-build:unicode" ? asModule(normalisationTables()) : null;
  }

  /** @returns {import("rolldown").Plugin} */
  plugin() {
    // oxlint-disable-next-line no-this-alias
    const sandbox = this;
    return {
      name: "host-sandbox",
      resolveId(id, importer, { kind }) {
        // A project's copy is linked to no host.
        if (/^handler-sdk$|^(\.\.?\/)+handler-sdk(\.[jt]s)?$/.test(id)) return join(SDK, "handler-sdk.ts");
        if (id.startsWith(PRELOAD)) return { id: id.slice(PRELOAD.length), moduleSideEffects: true };
        if (id.startsWith("host-build:")) return `\0${id}`;
        if (id.startsWith("wasi:cli/environment") && importer !== REPLACED.process) return REPLACED.process;
        if (/^(wasi|agent):/.test(id)) return { id, external: true };
        if (!importer || !sandbox.isProjects(importer) || id.startsWith("\0")) return null;
        return sandbox.resolveForProject(this, id, importer, kind);
      },
      load: (id) => sandbox.generated(id),
      moduleParsed({ id, importedIds }) {
        if (sandbox.isProjects(id)) sandbox.imports.set(id, importedIds);
      },
      transform(code, id) {
        if (!sandbox.isProjects(id) || !/\.[cm]?[jt]sx?$/.test(id)) return null;
        sandbox.review(code, id);
        return { code: sandbox.relocated(code, id), map: null };
      },
    };
  }
}

/** The bundler follows only the global `require`, and not one that `createRequire` made. @param {string} code */
function withPlainRequire(code) {
  const made = /\b(?:const|let|var)\s+([\w$]+)\s*=\s*(?:\/\*[^*]*\*\/\s*)?(?:[\w$]+\.)?createRequire\(\s*import\.meta\.url\s*\)/.exec(code);
  const unshadowed = made?.[1] === "require" ? code.replace(made[0], made[0].replace("require", "unusedRequire")) : code;
  // Bundlers call it `__require`, and may make it in another file.
  const names = `__require|${(made?.[1] ?? "require").replaceAll("$", "\\$")}`;
  return unshadowed.replace(new RegExp(`(?<![\\w$.])(?:${names})(?=\\(["'][^"']+["']\\))`, "g"), "require");
}

/** @param {object} data */
function asModule(data) {
  return `export default JSON.parse(${JSON.stringify(JSON.stringify(data))});`;
}
