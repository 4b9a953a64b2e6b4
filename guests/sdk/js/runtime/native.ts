/** What takes the place of a native package or add-on. */

import { lacks } from "agent:handler/setup@0.1.0";
import { phase } from "./phase.ts";
import { isScanning } from "./reports.ts";
import { needsHost } from "./snapshot.ts";

/** It has every member, and can be extended and promisified. Calling it ends the case without a score. */
export function nativeStandIn(owner: string, path = ""): object {
  function use(): never {
    const why = `${path ? `\`${path}\` of ` : ""}\`${owner}\` was called, which is native code and cannot run in WebAssembly`;
    needsHost();
    // A scan goes on to the other tools.
    if (phase.isRunning && !isScanning()) lacks(why);
    throw new Error(why);
  }
  const members = new Map<string, object>();
  function get(target: object, name: string | symbol): unknown {
    if (typeof name === "symbol" || name in target || name === "then" || name === "__esModule") return Reflect.get(target, name);
    if (!members.has(name)) members.set(name, nativeStandIn(owner, path ? `${path}.${name}` : name));
    return members.get(name);
  }
  // The bundler looks for a named import among a module's own members, and then in its prototype.
  const prototype = new Proxy({}, { get });
  return new Proxy(use, { get, getPrototypeOf: () => prototype });
}
