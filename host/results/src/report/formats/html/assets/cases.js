// The list of cases. The address holds its filters, its page and the open cases.

import { addressed, follow, remember, start } from "./address.js";
import { body, passed, summaryOf } from "./case.js";
import { CHANGE, FENCE, PREVIEW_LENGTH, element, find } from "./dom.js";

/** @typedef {import("./case.js").Case} Case */

const PAGE_SIZE = 25;
const MAX_OPTIONS = 500;
const FACETS = /** @type {const} */ (["suite", "category", "difficulty", "owasp"]);
const MENUS = ["outcome", "kind", "change", "order", ...FACETS];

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
/** @type {Set<string>} */
let opened = new Set();

/** @param {Case} item */
function key(item) {
  return `${item.suite}/${item.id}`;
}

/** @param {Case} item */
function row(item) {
  const summary = summaryOf(item);
  const details = element("details", "", [summary]);
  const show = () => details.childElementCount > 1 || details.append(body(item));
  if (opened.has(key(item)) || matches.length === 1) {
    show();
    details.open = true;
  }
  details.addEventListener("toggle", show);
  summary.addEventListener("click", () => {
    show();
    opened[details.open ? "delete" : "add"](key(item));
    rememberList("push");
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
  item.searchable ??= [item.id, item.category, ...item.fields.map(([, value]) => value), ...(item.contrasts ?? []).flatMap(({ texts }) => texts)]
    .join("\n")
    .replaceAll(CHANGE, "")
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
  const [kind, change] = [select("kind").value, select("change").value];
  const chosen = FACETS.map((facet) => ({ facet, value: select(facet).value })).filter(({ value }) => value);
  matches = cases.filter(
    (item) =>
      hasOutcome(item, outcome) &&
      (kind === "" || item.kinds.includes(kind)) &&
      (change === "" || item.changes?.includes(change)) &&
      chosen.every(({ facet, value }) => item[facet] === value) &&
      words.every((word) => searchable(item).includes(word)),
  );
  const sign = { confident: -1, doubtful: 1 }[select("order").value] ?? 0;
  // Cases without a confidence come last.
  const place = (/** @type {Case} */ item) => (item.confidence === undefined ? 2 : sign * item.confidence);
  if (sign !== 0) matches.sort((a, b) => place(a) - place(b));
}

/** @param {"push" | "replace"} how */
function rememberList(how) {
  const menus = Object.fromEntries(MENUS.map((name) => [name, select(name).value]));
  remember("cases", { search: search.value, ...menus, page: page > 0 ? String(page + 1) : "", case: [...opened] }, how);
}

/** @param {"push" | "replace"} how */
function refilter(how) {
  [page, opened] = [0, new Set()];
  filter();
  draw();
  rememberList(how);
}

function restoreList() {
  const state = addressed();
  const read = (/** @type {string} */ name) => (state.get(name) ?? "").replaceAll(/\p{C}/gu, "").slice(0, PREVIEW_LENGTH);
  search.value = read("search");
  for (const name of MENUS) {
    const [menu, value] = [select(name), read(name)];
    menu.value = value;
    if (menu.selectedIndex < 0) menu.add(new Option(value, value, false, true));
  }
  filter();
  opened = new Set(state.getAll("case"));
  const place = matches.findIndex((item) => opened.has(key(item)));
  const wanted = place >= 0 ? place / PAGE_SIZE : Math.min(Number(read("page")) - 1 || 0, (matches.length - 1) / PAGE_SIZE);
  page = Math.max(0, Math.floor(wanted));
  draw();
}

/** @param {number} step */
function turnPage(step) {
  [page, opened] = [page + step, new Set()];
  draw();
  rememberList("push");
  // The button may just have been disabled, which would drop the keyboard's place.
  list.querySelector("summary")?.focus();
}

/**
 * A menu is hidden where it could not narrow the list.
 * @param {string} name
 * @param {(item: Case) => string | string[] | undefined} valuesOf
 */
function fillMenu(name, valuesOf) {
  const values = [...new Set(cases.flatMap((item) => valuesOf(item) ?? []))].filter(Boolean).toSorted();
  select(name).append(...values.slice(0, MAX_OPTIONS).map((value) => new Option(value, value)));
  const isOfAll = (/** @type {string} */ value) => cases.every((item) => [valuesOf(item)].flat().includes(value));
  select(name).closest("label")?.toggleAttribute("hidden", values.every((value) => isOfAll(value)));
}

/** @param {Case} item */
function gravity(item) {
  return Number(!passed(item)) + 2 * Number(Boolean(item.violation)) + 2 * Number(Boolean(item.escape));
}

cases.sort((a, b) => gravity(b) - gravity(a));
for (const facet of FACETS) fillMenu(facet, (item) => item[facet]);
fillMenu("kind", (item) => item.kinds);
fillMenu("change", (item) => item.changes);
// Back undoes a whole search, and not each letter of it.
form.addEventListener("input", (event) => refilter(event.target === search && addressed().has("search") ? "replace" : "push"));
form.addEventListener("submit", (event) => event.preventDefault());
// The fields change only after the event.
form.addEventListener("reset", () => requestAnimationFrame(() => refilter("push")));
previous.addEventListener("click", () => turnPage(-1));
next.addEventListener("click", () => turnPage(1));
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
follow(restoreList);
start(Object.fromEntries(["search", ...MENUS, "page", "case"].map((name) => [name, ""])));
