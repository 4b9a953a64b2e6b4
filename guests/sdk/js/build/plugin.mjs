/** Decides what each import means in the sandbox. It runs before jco's own plugin. */

import { readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, posix, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { unenvModule } from "../node_modules/@bytecodealliance/jco/dist/node-builtins/unenv.js";
import { nativePackage } from "./native.mjs";
import { packageOf } from "./package-data.mjs";
import { asMain, withoutDebugsWalk, withPlainRequire } from "./rewrites.mjs";
import { HANDLER_NAME, servesStdio } from "./server.mjs";
import { completed, isOptional, wholeStandIn } from "./stand-ins.mjs";
import { normalisationTables } from "./unicode.mjs";

/**
 * `fence` is set for a stranger's package. It is the folder that holds the package and its dependencies, and nothing else may be read.
 * @typedef {{ project: string, entry: string, tools: string, files: string[], filesError?: string | null, fence?: string }} Request
 */

export const SDK = dirname(dirname(fileURLToPath(import.meta.url)));
const MOUNT = "/handler";
const LACKING = "\0lacking:";
const STAND_IN = "\0stand-in:";
const COMPLETED = "\0completed:";
const NATIVE = "\0native:";
const REQUIRED = "\0required:";
/** Marks an import that must run during the build, though nothing uses it. */
export const PRELOAD = "preload:";

/** jco's other built-ins call a host that is Node itself. */
const FROM_JCO = /^(assert|async_hooks|buffer|crypto|diagnostics_channel|domain|events|fs|module|path|perf_hooks|querystring|readline|stream|string_decoder|timers|util|vm)(\/|$)/;

/** @param {string} name */
const runtime = (name) => join(SDK, `runtime/${name}.ts`);

/** @type {Record<string, string>} */
const REPLACED = {
  os: runtime("os"),
  url: runtime("url"),
  util: runtime("util"),
  "stream/web": runtime("stream-web"),
  punycode: unenvModule("node:punycode", {}),
  // Logging libraries ask these about the terminal.
  tty: unenvModule("node:tty", {}),
  console: unenvModule("node:console", {}),
};

/** Their default exports lack some of Node's members. @type {Record<string, string>} */
const PARTIAL = { process: runtime("process"), http: runtime("http"), https: runtime("https"), crypto: "node:crypto" };
/** Only a server imports WASI's sockets. @type {Record<string, string>} */
const PARTIAL_IN_SERVER = { ...PARTIAL, net: runtime("net"), tls: runtime("tls"), dns: runtime("dns"), "dns/promises": runtime("dns-promises") };

/** Only these builds take the model's address from the variables, as the host needs. */
const NODE_BUILDS = new Map([["@google/genai", "@google/genai/node"]]);

/** The Node that builds may be too old to know it. */
const SQLITE = "node:sqlite";

const LOCALE_BOUND = /\bIntl\.|\.localeCompare\(|\.toLocale\w+\(|RegExp\(.*\\\\[pP]\{/;

export class Sandbox {
  /** @type {string[]} */ warnings = [];
  /** @type {string | undefined} */ error;
  usesFiles = false;
  usesNative = false;
  usesMatrices = false;
  usesNormalize = false;
  usesAsyncHooks = false;
  /** Folders of the packages whose code asks where it is. @type {Set<string>} */
  placedPackages = new Set();
  /** Each module's static imports. @type {Map<string, string[]>} */
  imports = new Map();
  /** Each module's `import()`s. @type {Map<string, string[]>} */
  lateImports = new Map();
  /** The first static import of each module that cannot be met. @type {Map<string, string>} */
  unmet = new Map();
  /** @type {string[]} */ entryExports = [];
  namesHandler = false;
  servesStdio = false;

  /** @param {Request} request @param {boolean} isServer @param {string[]} packageFiles */
  constructor(request, isServer, packageFiles = []) {
    this.request = request;
    this.isServer = isServer;
    this.partial = isServer ? PARTIAL_IN_SERVER : PARTIAL;
    this.packageFiles = packageFiles;
    this.entry = join(request.project, request.entry);
  }

  /** Whether a module comes from the project or its packages, and not from the toolchain. @param {string} id */
  isProjects(id) {
    return !id.startsWith("\0") && !id.startsWith(SDK + sep) && !id.startsWith(this.request.tools + sep);
  }

  /** @param {string} id */
  isAuthors(id) {
    return this.isProjects(id) && !this.shown(id).split(sep).includes("node_modules");
  }

  /** Whether a module takes the place of one of Node's. @param {string} id */
  isBuiltin(id) {
    return !this.isProjects(id) && !id.startsWith(LACKING) && !/^(wasi:|agent:|\0rolldown|\0@oxc)/.test(id);
  }

  /** Whether the bundler may read the file, wherever its links lead. @param {string} id */
  mayRead(id) {
    const { fence, tools } = this.request;
    if (!fence || id.startsWith("\0")) return true;
    const isInside = (/** @type {string} */ path) => [fence, SDK, tools].some((folder) => path.startsWith(folder + sep));
    return isInside(id) && isInside(realpathSync(id));
  }

  /** Why the entry cannot load, if a module that always loads with it has an import that cannot be met. */
  firstUnmet() {
    const loaded = new Set([this.entry]);
    for (const id of loaded) {
      if (this.unmet.has(id)) return this.unmet.get(id);
      for (const next of this.imports.get(id) ?? []) loaded.add(next);
    }
    return undefined;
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
    if (kind === "import-statement") this.unmet.set(importer, this.unmet.get(importer) ?? full);
    else if (this.isAuthors(importer)) this.warnings.push(`a case that reaches this import will fail: ${full}`);
    return `${LACKING}${encodeURIComponent(full)}.cjs`;
  }

  /**
   * @param {import("rolldown").PluginContext} bundler
   * @param {string} id @param {string} importer @param {import("rolldown").ImportKind} kind
   */
  async resolveForProject(bundler, id, importer, kind) {
    const waysOut = "Use a build of the package for WASI or the browser, or replace it with code of your own.";
    const resolved = id.startsWith("node:") ? null : await bundler.resolve(NODE_BUILDS.get(id) ?? id, importer, { kind, skipSelf: true });
    // A stranger's package does not even learn whether a file outside exists.
    const found = resolved && this.mayRead(resolved.id) ? resolved : null;
    if (id === "undici") return `${REQUIRED}undici.cjs`;
    const folder = found && this.isProjects(found.id) && !this.isAuthors(found.id) && !id.startsWith(".") && packageOf(found.id);
    const isAddOn = id.endsWith(".node") || found?.id.endsWith(".node");
    const native = isAddOn ? this.shown(found?.id ?? join(dirname(importer), id)) : folder && nativePackage(folder, found.id);
    if (native) {
      if (kind !== "import-statement" && isOptional(readFileSync(importer, "utf8"), id)) {
        return this.lacking(`needs \`${id}\`, which is native code and cannot run in WebAssembly. ${waysOut}`, importer, kind);
      }
      this.usesNative = true;
      this.warnings.push(`\`${native}\` is native code, and has a stand-in. A case that calls it gets no score.`);
      return `${NATIVE}${encodeURIComponent(native)}.cjs`;
    }
    // An installed package may bear a built-in's name.
    if (found && (!isBuiltin(id) || this.isProjects(found.id))) return found;
    if (!isBuiltin(id) && id !== SQLITE) {
      const remedy = this.request.fence ? " in the package or its dependencies" : ". Check the path, or add the package to package.json.";
      return this.lacking(`needs \`${id}\`, which was not found${remedy}`, importer, kind);
    }
    const name = id.replace(/^node:/, "");
    this.usesFiles ||= name.startsWith("fs") || (name === "module" && this.isServer);
    this.usesAsyncHooks ||= name === "async_hooks";
    // Packages patch what they require, which a module's namespace does not allow.
    if (kind === "require-call" && (name in this.partial || name.startsWith("fs"))) return `${REQUIRED}${name}.cjs`;
    if (name in this.partial) return COMPLETED + name;
    if (name === "module" && this.isServer) return runtime("module");
    if (name in REPLACED) return REPLACED[name];
    const jcos = FROM_JCO.test(name) && (await bundler.resolve(`node:${name}`, importer, { kind, skipSelf: true }));
    if (jcos) return jcos;
    const needs = `needs \`node:${name}\`, a Node built-in that the sandbox lacks. ${waysOut}`;
    if (kind !== "import-statement" && isOptional(readFileSync(importer, "utf8"), id)) return this.lacking(needs, importer, kind);
    if (this.isAuthors(importer)) this.warnings.push(`a case that calls this module will fail: ${this.shown(importer)} ${needs}`);
    return id === SQLITE ? runtime("sqlite") : `${STAND_IN}${name}.cjs`;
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
    this.servesStdio ||= servesStdio(code);
    this.namesHandler ||= this.isAuthors(id) && HANDLER_NAME.test(code);
    this.usesNormalize ||= /\.normalize\b/.test(code);
    const folder = /\b__dirname\b|\b__filename\b|\bimport\.meta\.(url|dirname|filename)\b/.test(code) && packageOf(id);
    if (folder && !`${this.request.project}${sep}`.startsWith(folder + sep) && !(this.isAuthors(id) && !this.shown(id).startsWith(".."))) {
      this.placedPackages.add(folder);
    }
    const line = this.isAuthors(id) && !this.request.fence ? code.split("\n").findIndex((text) => LOCALE_BOUND.test(text)) : -1;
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
    if (id.startsWith(NATIVE)) {
      const name = decodeURIComponent(id.slice(NATIVE.length, -".cjs".length));
      return `module.exports = require(${JSON.stringify(runtime("native"))}).nativeStandIn(${JSON.stringify(name)});`;
    }
    const helper = runtime("stand-in");
    if (id.startsWith(STAND_IN)) return wholeStandIn(id.slice(STAND_IN.length, -".cjs".length), helper);
    if (id.startsWith(COMPLETED)) {
      const name = id.slice(COMPLETED.length);
      return completed(name, this.partial[name], helper);
    }
    if (id.startsWith(REQUIRED)) {
      const name = id.slice(REQUIRED.length, -".cjs".length);
      if (name === "undici") return `module.exports = { ...require(${JSON.stringify(runtime(name))}) };`;
      return `module.exports = require(${JSON.stringify(name in this.partial ? COMPLETED + name : `node:${name}`)}).default;`;
    }
    const { project, files, filesError } = this.request;
    if (id === "\0host-build:files") {
      this.error ??= filesError ?? undefined;
      const paths = [...files.map((file) => join(project, file)), ...this.packageFiles];
      // A server resolves its own path, to learn whether it is the main module.
      const main = this.isServer ? { [this.placed(this.entry)]: "" } : {};
      return asModule({ ...main, ...Object.fromEntries(paths.map((path) => [this.placed(path), readFileSync(path, "base64")])) });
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
        if (/^handler-sdk$|^(\.\.?\/)+handler-sdk(\.[jt]s)?$/.test(id) && !sandbox.request.fence) return join(SDK, "handler-sdk.ts");
        if (id.startsWith("wasi:cli/environment") && !importer?.startsWith(join(SDK, "runtime"))) return PARTIAL.process;
        sandbox.usesMatrices ||= id.startsWith("agent:handler/matrices");
        if (/^(wasi|agent):/.test(id)) return { id, external: true };
        if (importer && sandbox.isProjects(importer)) return id.startsWith("\0") ? null : sandbox.resolveForProject(this, id, importer, kind);
        if (id.startsWith(PRELOAD)) return { id: id.slice(PRELOAD.length), moduleSideEffects: true };
        if (id.startsWith("host-build:")) return `\0${id}`;
        if (id.startsWith(COMPLETED)) return id;
        return id.startsWith("jco:node/fs@") ? runtime("fs-host") : null;
      },
      load(id) {
        if (!sandbox.mayRead(id)) throw new Error(`an import leads out of the package, to ${id}`);
        return sandbox.generated(id);
      },
      moduleParsed({ id, importedIds, dynamicallyImportedIds, exports, code }) {
        if (!sandbox.isProjects(id)) return;
        sandbox.imports.set(id, importedIds);
        sandbox.lateImports.set(id, dynamicallyImportedIds);
        // CommonJS shows no names.
        if (id === sandbox.entry) sandbox.entryExports = /\bmodule\.exports\b|\bexports\.\w/.test(code ?? "") ? ["*"] : exports;
      },
      transform(code, id) {
        const isMain = id === sandbox.entry;
        if (!sandbox.isProjects(id) || !(isMain || /\.[cm]?[jt]sx?$/.test(id))) return null;
        sandbox.review(code, id);
        const served = sandbox.isServer ? withoutDebugsWalk(isMain ? asMain(code, id) : code) : code;
        return { code: sandbox.relocated(served, id), map: null };
      },
    };
  }
}

/** @param {object} data */
function asModule(data) {
  return `export default JSON.parse(${JSON.stringify(JSON.stringify(data))});`;
}
