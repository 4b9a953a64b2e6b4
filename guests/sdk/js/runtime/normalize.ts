/** `String.prototype.normalize`, which the engine lacks, from the tables of the Node that ran the build. */

import tables from "host-build:unicode";

const canonical = new Map(tables.canonical);
const compatible = new Map(tables.compatible);
const composed = new Map(tables.composed);
const ranks = new Map(tables.ranks);

/** The order of a combining mark's class, or 0 for a starter. */
const rank = (char: string): number => ranks.get(char) ?? 0;

function decompose(text: string, foldsCompatible: boolean): string[] {
  const chars: string[] = [];
  let marks: string[] = [];
  const endRun = (): void => {
    for (const mark of marks.toSorted((a, b) => rank(a) - rank(b))) chars.push(mark);
    marks = [];
  };
  for (const whole of text) {
    for (const char of (foldsCompatible && compatible.get(whole)) || canonical.get(whole) || whole) {
      if (ranks.has(char)) {
        marks.push(char);
        continue;
      }
      if (marks.length > 0) endRun();
      chars.push(char);
    }
  }
  endRun();
  return chars;
}

function compose(chars: string[]): string[] {
  const result: string[] = [];
  let starter = -1;
  for (const char of chars) {
    const last = result.length - 1;
    const reaches = starter >= 0 && (starter === last || rank(result[last]) < rank(char));
    const pair = reaches && composed.get(result[starter] + char);
    if (pair) {
      result[starter] = pair;
      continue;
    }
    if (!ranks.has(char)) starter = result.length;
    result.push(char);
  }
  return result;
}

function normalize(this: unknown, form = "NFC"): string {
  if (!["NFC", "NFD", "NFKC", "NFKD"].includes(form)) throw new RangeError("the form must be NFC, NFD, NFKC or NFKD");
  // No ASCII character changes, and only the one just before other text can combine with it.
  return String(this).replace(/[^\u0080-\uffff]?[\u0080-\uffff]+/g, (run) => {
    const chars = decompose(run, form.includes("K"));
    return (form.endsWith("C") ? compose(chars) : chars).join("");
  });
}

// oxlint-disable-next-line no-extend-native
Object.defineProperty(String.prototype, "normalize", { value: normalize, writable: true, configurable: true });
