/** Chooses the modules that stay out of the snapshot, and run afresh in each case. */

export class Deferral {
  /** Those that drew random values as they loaded. @type {Set<string>} */
  drew = new Set();
  /** The modules that the others import, which still load during the build. @type {string[]} */
  preloaded = [];

  /**
   * Takes in what one attempt drew, and says whether that was news.
   * @param {string[][]} stacks the modules on the stack of each draw
   * @param {import("./plugin.mjs").Sandbox} sandbox
   */
  add(stacks, sandbox) {
    const before = this.drew.size;
    for (const stack of stacks) {
      // A package that draws only when the author's code asks is safe once that code waits.
      const authors = stack.filter((id) => sandbox.isAuthors(id));
      for (const id of authors.length > 0 ? authors : stack) this.drew.add(id);
    }
    const deferred = new Set([...this.drew, sandbox.entry]);
    for (const id of deferred) {
      for (const [importer, imports] of sandbox.imports) if (imports.includes(id)) deferred.add(importer);
    }
    /** @type {Set<string>} */
    const seen = new Set();
    // In the order of the imports, and never a module that may be needed in no case.
    /** @type {(id: string) => string[]} */
    const frontier = (id) => {
      if (seen.has(id)) return [];
      seen.add(id);
      if (deferred.has(id)) return (sandbox.imports.get(id) ?? []).flatMap(frontier);
      return sandbox.isProjects(id) && !sandbox.isAuthors(id) ? [id] : [];
    };
    this.preloaded = frontier(sandbox.entry);
    return this.drew.size > before;
  }
}
