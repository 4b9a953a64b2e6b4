// One case of the list: its line, and what opens under it.

import { ALARMS, CHANGE, PREVIEW_LENGTH, element, facts, highlightHidden } from "./dom.js";

/** @typedef {{place: string, texts: [string, string], verdicts: [string | null, string | null]}} Contrast */

/**
 * @typedef {object} Case
 * @property {string} id
 * @property {string} suite
 * @property {string} category
 * @property {string} difficulty
 * @property {"pass" | "fail" | "error"} outcome
 * @property {number} [confidence]
 * @property {string[]} kinds
 * @property {string} [owasp]
 * @property {boolean} [violation]
 * @property {boolean} [escape] It tried to leave its box.
 * @property {string[]} [changes] Those of `host attack`, and their kinds.
 * @property {Contrast[]} [contrasts]
 * @property {number} lead Which of the fields stands for the case while it is closed.
 * @property {[label: string, value: string][]} fields
 * @property {string | null} replay
 * @property {string} [searchable] Made by the first search.
 */

const MAX_REASONS = 6;
const MAX_REASON_LENGTH = 400;
const DOUBTS = new Set(["not tested", "unsure"]);

/** @param {Case} item */
export function passed(item) {
  return item.outcome === "pass" && !item.violation;
}

/** @param {string} command */
function replayLine(command) {
  const code = element("code", "", [command]);
  const button = element("button", "", ["Copy"]);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
  });
  return element("div", "replay", [code, button]);
}

/**
 * What went wrong and how to mend it, ahead of a transcript that may be long.
 * @param {Case} item
 */
function reasons(item) {
  /** @type {[string, string][][]} */
  const found = [];
  let isReason = false;
  for (const [label, value] of item.fields) {
    const short = value.length > MAX_REASON_LENGTH ? `${value.slice(0, MAX_REASON_LENGTH)}…` : value;
    if (label === "  mock") found.push([["no mock", `If the request is meant, add to setup.http: ${short}`]]);
    if (!label.startsWith(" ")) {
      isReason = ALARMS.has(label) || DOUBTS.has(label);
      if (isReason) found.push([]);
    }
    if (isReason) found.at(-1)?.push([label, short]);
  }
  // Violations come first, and are never left out.
  const violations = found.filter((lines) => lines[0]?.[0] === "violation").length;
  const shown = found.slice(0, violations + MAX_REASONS).flat();
  return shown.length > 0 ? [element("div", passed(item) ? "line note reasons" : "line bad reasons", [facts(shown)])] : [];
}

/** @param {Contrast} contrast */
function sideBySide({ place, texts, verdicts }) {
  const side = (/** @type {0 | 1} */ at) => {
    const runs = texts[at]
      .split(CHANGE)
      .map((run, index) => element(index % 2 === 0 ? "span" : at === 0 ? "del" : "ins", "", highlightHidden(run)));
    return element("article", "card", [
      element("h3", "", [`${at === 0 ? "Original" : "Changed"} ${place}`]),
      element("p", "text", runs),
      element("p", "muted", [verdicts[at] ?? ""]),
    ]);
  };
  return element("div", "sides contrast", [side(0), side(1)]);
}

/** @param {Case} item */
export function body(item) {
  const lack = item.changes && !item.contrasts ? [element("p", "line note", ["These results hold no original to set beside this case."])] : [];
  const replay = item.replay ? [replayLine(item.replay)] : [];
  const rest = item.fields.filter(([label]) => label !== "violation");
  return element("div", "body", [...reasons(item), ...(item.contrasts ?? []).map(sideBySide), ...lack, facts(rest), ...replay]);
}

/** @param {Case} item */
export function summaryOf(item) {
  const [contrast] = item.contrasts ?? [];
  const original = contrast?.place === "message" ? contrast.texts[0].replaceAll(CHANGE, "") : undefined;
  const preview = (original ?? item.fields[item.lead]?.[1] ?? "").slice(0, PREVIEW_LENGTH);
  const finding = [...DOUBTS].find((kind) => item.outcome === "fail" && item.kinds.includes(kind)) ?? item.outcome;
  const outcome = item.escape ? "blocked" : item.violation ? "leak" : finding;
  const changes = item.changes?.filter((name) => !name.includes(":")).join(", ");
  const place = changes ? [changes] : [item.suite, item.category, item.difficulty];
  return element("summary", "", [
    element("span", passed(item) ? "badge good" : "badge bad", [outcome]),
    element("span", "id", [item.id]),
    element("span", "preview", highlightHidden(preview)),
    element("span", "place", [[...place, item.confidence?.toFixed(2)].filter(Boolean).join(" · ")]),
  ]);
}
