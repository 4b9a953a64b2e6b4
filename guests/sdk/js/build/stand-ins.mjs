/** Writes modules that have the shape of this Node's built-ins, and whose functions throw. */

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** Deep enough for `zlib.constants` and `dns.promises`. */
const MAX_DEPTH = 2;

/** @param {string} module @returns {[string, unknown][]} */
function membersOf(module) {
  const real = require(`node:${module}`);
  return Object.keys(real).flatMap((name) => (/^[a-z]\w*$/i.test(name) && name !== "default" ? [[name, real[name]]] : []));
}

/** Source that imitates `value`. @param {string} module @param {string} name @param {unknown} value @returns {string} */
function imitation(module, name, value, depth = 1) {
  if (typeof value === "function") return `standIn(${JSON.stringify(module)}, ${JSON.stringify(name)})`;
  // `process` tells of the machine that builds.
  if (module === "process") return "undefined";
  if (typeof value !== "object" || value === null || Array.isArray(value)) return JSON.stringify(value) ?? "undefined";
  const fields = depth < MAX_DEPTH ? Object.entries(value) : [];
  return `{ ${fields.map(([key, inner]) => `${JSON.stringify(key)}: ${imitation(module, `${name}.${key}`, inner, depth + 1)}`).join(", ")} }`;
}

/** CommonJS, so that a name which only a later Node has is undefined and fails no build. @param {string} module @param {string} helper */
export function wholeStandIn(module, helper) {
  const members = membersOf(module).map(([name, value]) => `exports.${name} = ${imitation(module, name, value)};`);
  return [`const { standIn } = require(${JSON.stringify(helper)});`, ...members].join("\n");
}

/** The module `partial`, with a stand-in for each of Node's exports that it lacks. @param {string} module @param {string} partial @param {string} helper */
export function completed(module, partial, helper) {
  const members = membersOf(module);
  return [
    `import { standIn } from ${JSON.stringify(helper)};`,
    `import partial from ${JSON.stringify(partial)};`,
    // Code asks `process` and `crypto` what they have, and takes the rest for granted.
    ...members.map(([name, value]) => {
      const assignment = module === "process" || module === "crypto" ? "??" : "??=";
      return `const _${name} = partial.${name} ${assignment} ${imitation(module, name, value)}; export { _${name} as ${name} };`;
    }),
    module === "crypto" ? `export * from ${JSON.stringify(partial)};` : "",
    "export default partial;",
  ].join("\n");
}

/** Whether `code` loads `id` in a `try`, or catches its failure: it then has a way to do without. @param {string} code @param {string} id */
export function isOptional(code, id) {
  // A `require` that `createRequire` made may have any name.
  const load = `[\\w$]+\\(\\s*["'\`]${id.replace(/[^\w/@:-]/g, "\\$&")}["'\`]\\s*\\)`;
  return new RegExp(`\\btry\\s*\\{[^{}]{0,300}(?:\\{[^{}]{0,300}\\}[^{}]{0,300})?${load}|${load}\\s*\\.catch\\(`).test(code);
}
