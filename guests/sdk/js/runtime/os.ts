/** `node:os`, with fixed answers about the machine and the sandbox's home folder. */

import fixed from "unenv/node/os";
import { currentVariables } from "./environment.ts";
import { needsHost } from "./snapshot.ts";

export * from "unenv/node/os";

export function homedir(): string {
  needsHost();
  return currentVariables().HOME ?? "/";
}

export const userInfo = (): object => ({ ...fixed.userInfo(), homedir: homedir() });

export default { ...fixed, homedir, userInfo };
