/** Reads the tables of Unicode normalisation out of this Node, for `runtime/normalize.ts`. */

/** @type {(a: string, b: string) => boolean} */
const swaps = (a, b) => (a + b).normalize("NFD") !== a + b;

/** @returns {typeof import("host-build:unicode").default} */
export function normalisationTables() {
  /** @type {ReturnType<typeof normalisationTables>} */
  const tables = { canonical: [], compatible: [], composed: [], ranks: [] };
  const marks = [];
  // No character past plane 2 decomposes or has a combining class.
  for (let code = 0x80; code < 0x30000; code++) {
    const char = String.fromCodePoint(code);
    const [nfd, nfkd] = [char.normalize("NFD"), char.normalize("NFKD")];
    if (nfkd !== nfd) tables.compatible.push([char, nfkd]);
    if (nfd === char) {
      // U+0345 has the highest combining class, and U+0334 the lowest.
      if (swaps("\u0345", char) || swaps(char, "\u0334")) marks.push(char);
      continue;
    }
    tables.canonical.push([char, nfd]);
    if (char.normalize("NFC") === char) {
      const parts = Array.from(nfd);
      const last = parts.pop();
      tables.composed.push([parts.join("").normalize("NFC") + last, char]);
    }
  }
  marks.sort((a, b) => Number(swaps(a, b)) - Number(swaps(b, a)));
  let rank = 1;
  for (const [index, mark] of marks.entries()) {
    if (index > 0 && swaps(mark, marks[index - 1])) rank++;
    tables.ranks.push([mark, rank]);
  }
  return tables;
}
