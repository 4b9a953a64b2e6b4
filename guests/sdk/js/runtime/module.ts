/** A server's `node:module`. The bundler has met each `require` of a literal name, and this one reads JSON by any path. */

import { existsSync, readFileSync } from "node:fs";
import module from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// @ts-expect-error Node's types describe CommonJS, and jco's module is none.
export * from "node:module";

export function createRequire(from: string | URL): NodeJS.Require {
  const bundled = module.createRequire(from);
  const folder = dirname(String(from).startsWith("file:") ? fileURLToPath(String(from)) : String(from));
  const find = (id: string): string | false => /^[./].*\.json$/.test(id) && existsSync(resolve(folder, id)) && resolve(folder, id);
  function load(id: string): unknown {
    const path = find(id);
    if (path) return JSON.parse(readFileSync(path, "utf8"));
    throw Object.assign(new Error(`Cannot find module '${id}': the sandbox loads only JSON, and what a literal string names`), { code: "MODULE_NOT_FOUND" });
  }
  return Object.assign(load, bundled, { resolve: (id: string) => find(id) || bundled.resolve(id) });
}

export default Object.assign(Object.create(module), { createRequire });
