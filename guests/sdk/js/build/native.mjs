/** Recognises a package that is only a shell around native code. */

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const LOADERS = /^(bindings|nan|node-addon-api|node-gyp-build(-optional-packages)?|(@mapbox\/)?node-pre-gyp|prebuild-install)$/;
const FOR_ONE_PLATFORM = /\b(linux|darwin)-(x64|arm64)\b/;

/** @param {string} folder of a package @param {string} file that is imported from it @returns {string | undefined} the package's name */
export function nativePackage(folder, file) {
  const { name, napi, dependencies, optionalDependencies } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trimStart());
  if (napi || Object.keys(optionalDependencies ?? {}).some((it) => FOR_ONE_PLATFORM.test(it))) return name;
  const isCompiled = existsSync(join(folder, "binding.gyp")) || Object.keys(dependencies ?? {}).some((it) => LOADERS.test(it));
  // Some fall back on JavaScript of their own.
  return isCompiled && !/\btry\s*\{[^{}]*\brequire\(/.test(readFileSync(file, "utf8")) ? name : undefined;
}
