/** `node:util`, with what jco refuses and many packages call. */

import util from "node:util";
import process from "./process.ts";

export * from "node:util";
export const { isArray } = Array;
export const { assign: _extend } = Object;
export const parseArgs = (config?: util.ParseArgsConfig): object => util.parseArgs({ ...config, args: config?.args ?? process.argv.slice(2) });
export default { ...util, isArray, _extend, parseArgs };
