/** Finds the files that an npm package may read from beside its code. */

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

const MAX_MIB = 32;
const ABOUT_PACKAGE = /^(\.|(node_modules|docs?|tests?|__tests__)$|(readme|changelog|contributing|history|licen[cs]e|notice)(\.md|\.txt)?$)/i;
const NOT_DATA = /\.([cm]?[jt]sx?|map|node|tsbuildinfo|png|jpe?g|gif|ico|svg)$/i;

/** The folder of the package that holds `file`. @param {string} file @returns {string | undefined} */
export function packageOf(file) {
  const folder = dirname(file);
  if (folder === file) return undefined;
  const manifest = join(folder, "package.json");
  // A nameless one only says what kind of modules a subfolder has.
  return existsSync(manifest) && /"name"\s*:/.test(readFileSync(manifest, "utf8")) ? folder : packageOf(folder);
}

/** Links are left out, since they may lead anywhere. @param {string} folder @param {RegExp} leftOut @returns {string[]} */
function dataIn(folder, leftOut) {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !leftOut.test(name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return dataIn(path, leftOut);
    return entry.isFile() && !NOT_DATA.test(entry.name) ? [path] : [];
  });
}

/**
 * @param {Iterable<string>} packages @param {(path: string) => string} shown
 * @param {string} project where that is a package, it keeps its documents, which a server may well serve
 */
export function packageData(packages, shown, project) {
  /** @type {{ files: string[], warnings: string[] }} */
  const found = { files: [], warnings: [] };
  for (const folder of [...packages].toSorted()) {
    const files = dataIn(folder, folder === project ? /^(\.|node_modules$)/ : ABOUT_PACKAGE).toSorted();
    const mib = files.reduce((sum, file) => sum + statSync(file).size, 0) / 2 ** 20;
    if (mib <= MAX_MIB) {
      found.files.push(...files);
    } else {
      const remedy = "If it reads them, give it their path under a folder of `host run --mount`.";
      found.warnings.push(`${shown(folder)} has ${Math.ceil(mib)} MiB of data files, over the limit of ${MAX_MIB}, so none is bundled. ${remedy}`);
    }
  }
  return found;
}
