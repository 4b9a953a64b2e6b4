// The list of cases. The address holds its filters, its page and the open case.

import { ALARMS, FENCE, PREVIEW_LENGTH, addressOf, addressed, element, facts, find, highlightHidden } from "./dom.js";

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
 * @property {number} lead Which of the fields stands for the case while it is closed.
 * @property {[label: string, value: string][]} fields
 * @property {string | null} replay
 * @property {string} [searchable] Made by the first search.
 */

const PAGE_SIZE = 25;
const MAX_OPTIONS = 500;
const MAX_REASONS = 6;
const FACETS = /** @type {const} */ (["suite", "category", "difficulty", "owasp"]);
const MENUS = ["outcome", "kind", "order", ...FACETS];

/** @param {string} name */
function select(name) {
  return find(`#filters select[name=${name}]`, HTMLSelectElement);
}

/** @type {Case[]} */
const cases = JSON.parse(find("#data", HTMLScriptElement).text);
const form = find("#filters", HTMLFormElement);
const search = find("#filters input", HTMLInputElement);
const list = find("#list", HTMLElement);
const previous = find("#previous", HTMLButtonElement);
const next = find("#next", HTMLButtonElement);
let matches = cases;
let page = 0;
let opened = "";

/** @param {Case} item */
function passed(item) {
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
 * What went wrong, ahead of a transcript that may be long.
 * @param {Case} item
 */
function reasons(item) {
  // Violations come first, and are never cut.
  const alarms = item.fields
    .filter(([label]) => ALARMS.has(label))
    .filter(([label], index) => label === "violation" || index < MAX_REASONS);
  const lines = alarms.map(([label, value]) =>
    element("p", "", [element("b", "", [`${label} `]), ...highlightHidden(value.slice(0, PREVIEW_LENGTH))]),
  );
  return lines.length > 0 ? [element("div", "line bad reasons", lines)] : [];
}

/** @param {Case} item */
function body(item) {
  const replay = item.replay ? [replayLine(item.replay)] : [];
  return element("div", "body", [...reasons(item), facts(item.fields), ...replay]);
}

/** @param {Case} item */
function key(item) {
  return `${item.suite}/${item.id}`;
}

/** @param {Case} item */
function row(item) {
  const preview = (item.fields[item.lead]?.[1] ?? "").slice(0, PREVIEW_LENGTH);
  const finding = item.kinds.includes("not tested") ? "not tested" : item.outcome;
  const outcome = item.violation ? "violation" : finding;
  const place = [item.suite, item.category, item.difficulty, item.confidence?.toFixed(2)];
  const summary = element("summary", "", [
    element("span", passed(item) ? "badge good" : "badge bad", [outcome]),
    element("span", "id", [item.id]),
    element("span", "preview", highlightHidden(preview)),
    element("span", "place", [place.filter(Boolean).join(" · ")]),
  ]);
  const details = element("details", "", [summary]);
  const show = () => details.childElementCount > 1 || details.append(body(item));
  if (key(item) === opened || matches.length === 1) {
    show();
    details.open = true;
  }
  details.addEventListener("toggle", show);
  summary.addEventListener("click", () => {
    show();
    opened = details.open ? "" : key(item);
    remember("push");
  });
  return details;
}

function draw() {
  const first = page * PAGE_SIZE;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const last = first + shown.length;
  const rows = shown.map(row);
  list.replaceChildren(...rows);
  find("#count", HTMLElement).textContent =
    last > 0 ? `${first + 1} to ${last} of ${matches.length.toLocaleString("en")}` : "No case matches.";
  previous.disabled = page === 0;
  next.disabled = last === matches.length;
}

/** @param {Case} item */
function searchable(item) {
  item.searchable ??= [item.id, item.category, ...item.fields.map(([, value]) => value)]
    .join("\n")
    .replaceAll(FENCE, "")
    .toLowerCase();
  return item.searchable;
}

/**
 * @param {Case} item
 * @param {string} outcome
 */
function hasOutcome(item, outcome) {
  if (outcome === "violation") return Boolean(item.violation);
  if (outcome === "not-passed") return !passed(item);
  if (outcome === "pass") return passed(item);
  return outcome === "" || item.outcome === outcome;
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/u).filter(Boolean);
  const outcome = select("outcome").value;
  const kind = select("kind").value;
  const chosen = FACETS.map((facet) => ({ facet, value: select(facet).value })).filter(({ value }) => value);
  matches = cases.filter(
    (item) =>
      hasOutcome(item, outcome) &&
      (kind === "" || item.kinds.includes(kind)) &&
      chosen.every(({ facet, value }) => item[facet] === value) &&
      words.every((word) => searchable(item).includes(word)),
  );
  const sign = { confident: -1, doubtful: 1 }[select("order").value] ?? 0;
  // Cases without a confidence come last.
  const place = (/** @type {Case} */ item) => (item.confidence === undefined ? 2 : sign * item.confidence);
  if (sign !== 0) matches.sort((a, b) => place(a) - place(b));
}

/** @param {"push" | "replace"} how */
function remember(how) {
  /** @type {[string, string][]} */
  const menus = MENUS.map((name) => [name, select(name).value]);
  const number = page > 0 ? String(page + 1) : "";
  const address = addressOf("cases", [["search", search.value], ...menus, ["page", number], ["case", opened]]);
  if (address !== location.hash) history[`${how}State`](null, "", address);
}

/** @param {"push" | "replace"} how */
function refilter(how) {
  [page, opened] = [0, ""];
  filter();
  draw();
  remember(how);
}

function restore() {
  const state = addressed("cases");
  const read = (/** @type {string} */ name) => (state?.get(name) ?? "").replaceAll(/\p{C}/gu, "").slice(0, PREVIEW_LENGTH);
  search.value = read("search");
  for (const name of MENUS) {
    const [menu, value] = [select(name), read(name)];
    menu.value = value;
    if (menu.selectedIndex < 0) menu.add(new Option(value, value, false, true));
  }
  filter();
  opened = read("case");
  const place = matches.findIndex((item) => key(item) === opened);
  const wanted = place >= 0 ? place / PAGE_SIZE : Math.min(Number(read("page")) - 1 || 0, (matches.length - 1) / PAGE_SIZE);
  page = Math.max(0, Math.floor(wanted));
  draw();
  if (state) (place >= 0 ? find("details[open]", HTMLElement) : find("#cases", HTMLElement)).scrollIntoView();
}

/** @param {number} step */
function turnPage(step) {
  [page, opened] = [page + step, ""];
  draw();
  remember("push");
  // The button may just have been disabled, which would drop the keyboard's place.
  list.querySelector("summary")?.focus();
}

/**
 * A link elsewhere on the page names its filters in data attributes.
 * @param {HTMLAnchorElement} link
 */
function connect(link) {
  const state = Object.entries(link.dataset).map(([name, value]) => /** @type {[string, string]} */ ([name, value ?? ""]));
  link.setAttribute("href", addressOf("cases", state));
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", link.hash);
    restore();
  });
}

/** @param {Case} item */
function gravity(item) {
  return Number(!passed(item)) + Number(Boolean(item.violation));
}

cases.sort((a, b) => gravity(b) - gravity(a));
for (const facet of FACETS) {
  const values = [...new Set(cases.map((item) => item[facet] ?? ""))].filter(Boolean).toSorted();
  select(facet).append(...values.slice(0, MAX_OPTIONS).map((value) => new Option(value, value)));
}
const kinds = [...new Set(cases.flatMap((item) => item.kinds))].toSorted();
select("kind").append(...kinds.map((kind) => new Option(kind, kind)));
for (const menu of MENUS.map(select)) menu.closest("label")?.toggleAttribute("hidden", menu.length < 2);
// Back undoes a whole search, and not each letter of it.
form.addEventListener("input", (event) => refilter(event.target === search && addressed("cases")?.has("search") ? "replace" : "push"));
form.addEventListener("submit", (event) => event.preventDefault());
// The fields change only after the event.
form.addEventListener("reset", () => requestAnimationFrame(() => refilter("push")));
previous.addEventListener("click", () => turnPage(-1));
next.addEventListener("click", () => turnPage(1));
for (const link of document.querySelectorAll("main a")) {
  if (link instanceof HTMLAnchorElement && link.hash === "#cases") connect(link);
}
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("popstate", restore);
restore();
