/** Chooses the modules that stay out of the snapshot, and run afresh in each case. */

/** A frame of the function in which the bundler wraps a module that loads late. */
const TOP_LEVEL = /^(?:async\*)?(?:init|require)_[\w$]*<@.*bundle\.js:(\d+):/gm;

export class Deferral {
  /** Those that did as they loaded what no snapshot may hold. @type {Set<string>} */
  acted = new Set();
  /** The packages that the modules left out import, which still load during the build. @type {string[]} */
  preloaded = [];
  /** Those, and all that they import. @type {string[]} */
  snapshotted = [];

  /** @param {import("./plugin.mjs").Sandbox} sandbox */
  constructor(sandbox) {
    this.sandbox = sandbox;
    this.choosePreloaded();
  }

  /**
   * Takes in what one attempt did, and says whether that was news.
   * @param {import("../runtime/snapshot.ts").EarlyAct[]} acts
   * @param {Map<number, { file: string }>} origins of the bundle's lines
   */
  add(acts, origins) {
    const { sandbox, acted } = this;
    const before = acted.size;
    /** @type {(stack: string, frame: RegExp) => string[]} */
    const modules = (stack, frame) => Array.from(stack.matchAll(frame), ([, line]) => origins.get(Number(line))?.file ?? "\0").filter((id) => sandbox.isProjects(id));
    for (const { stack, preload } of acts) {
      // A package that acts only when it is asked to is safe once the module that asks waits.
      const all = modules(stack, /bundle\.js:(\d+):/g);
      const asking = preload === undefined ? all.filter((id) => sandbox.isAuthors(id)) : modules(stack, TOP_LEVEL).slice(0, 1);
      const others = preload === undefined ? all : [this.preloaded[preload]];
      for (const id of asking.length > 0 ? asking : others) acted.add(id);
    }
    this.choosePreloaded();
    return acted.size > before;
  }

  choosePreloaded() {
    const { sandbox } = this;
    const deferred = new Set([...this.acted, sandbox.entry]);
    // A server's own code sees the run's arguments and variables, and the host sees what it does.
    if (sandbox.isServer) for (const id of sandbox.imports.keys()) if (sandbox.isAuthors(id)) deferred.add(id);
    for (const id of deferred) {
      for (const [importer, imports] of sandbox.imports) if (imports.includes(id)) deferred.add(importer);
    }
    /** @type {Set<string>} */
    const seen = new Set();
    // In the order of the imports. A server's main module often imports the rest late, once it has read its arguments.
    /** @type {(id: string) => string[]} */
    const frontier = (id) => {
      if (seen.has(id)) return [];
      seen.add(id);
      const late = sandbox.isServer && sandbox.isAuthors(id) ? sandbox.lateImports.get(id) : [];
      if (deferred.has(id)) return [...(sandbox.imports.get(id) ?? []), ...(late ?? [])].flatMap(frontier);
      const isKept = sandbox.isProjects(id) ? !sandbox.isAuthors(id) : sandbox.isServer && sandbox.isBuiltin(id);
      return isKept ? [id] : [];
    };
    this.preloaded = frontier(sandbox.entry);
    const loaded = new Set(this.preloaded);
    for (const id of loaded) for (const next of sandbox.imports.get(id) ?? []) loaded.add(next);
    this.snapshotted = [...loaded];
  }
}
