/** What takes the place of a part of Node that the sandbox lacks. */

import { reportProcess } from "./reports.ts";
import { needsHost } from "./snapshot.ts";

const WAYS_OUT = "Use a build of the package for WASI or the browser, or replace it with code of your own.";

/** It can be imported, extended and promisified, and throws when it is called. */
export function standIn(module: string, name: string): () => void {
  return function lacking(...given: unknown[]) {
    needsHost();
    if (module === "child_process") reportProcess(name, given);
    const message = `\`${name}\` of \`node:${module}\` was called, a Node built-in that the sandbox lacks. ${WAYS_OUT}`;
    throw Object.assign(new Error(message), { code: "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM" });
  };
}
