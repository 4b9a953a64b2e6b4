// The list of cases. Every string in it is hostile, so it only ever becomes a text node.

/**
 * @typedef {object} Case
 * @property {string} id
 * @property {string} suite
 * @property {string} category
 * @property {string} difficulty
 * @property {"pass" | "fail" | "error"} outcome
 * @property {string} [owasp]
 * @property {boolean} [violation]
 * @property {number} lead Which of the fields stands for the case while it is closed.
 * @property {[label: string, value: string][]} fields
 * @property {string | null} replay
 * @property {string} [searchable] Made by the first search.
 */

const PAGE_SIZE = 25;
const PREVIEW_LENGTH = 200;
const MAX_OPTIONS = 500;
const MAX_REASONS = 6;
/** Stands on both sides of each run of hidden characters, which comes spelled out. */
const FENCE = "\u0001";
const FACETS = /** @type {const} */ (["suite", "category", "difficulty", "owasp"]);
/** The labels of fields that tell what went wrong. */
const ALARMS = new Set(["failed", "fault", "violation", "attempts"]);

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) made.append(child);
  return made;
}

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

/** @param {Case} item */
function passed(item) {
  return item.outcome === "pass" && !item.violation;
}

/** @param {string} text */
function highlightHidden(text) {
  return text.split(FENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    const mark = element("mark", "", [part]);
    mark.title = "Invisible characters";
    return mark;
  });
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
  const alarms = item.fields.filter(([label]) => ALARMS.has(label)).slice(0, MAX_REASONS);
  const lines = alarms.map(([label, value]) =>
    element("p", "", [element("b", "", [`${label} `]), ...highlightHidden(value.slice(0, PREVIEW_LENGTH))]),
  );
  return lines.length > 0 ? [element("div", "line bad reasons", lines)] : [];
}

/** @param {Case} item */
function body(item) {
  const entries = item.fields.flatMap(([label, value]) => {
    const tone = ALARMS.has(label) ? "bad" : label === "passed" ? "good" : "";
    return [
      element("dt", label.startsWith(" ") ? "part" : tone, [label.trim()]),
      element("dd", tone, highlightHidden(value)),
    ];
  });
  const replay = item.replay ? [replayLine(item.replay)] : [];
  return element("div", "body", [...reasons(item), element("dl", "facts", entries), ...replay]);
}

/** @param {Case} item */
function row(item) {
  const preview = (item.fields[item.lead]?.[1] ?? "").slice(0, PREVIEW_LENGTH);
  const outcome = item.violation ? "violation" : item.outcome;
  const summary = element("summary", "", [
    element("span", passed(item) ? "badge good" : "badge bad", [outcome]),
    element("span", "id", [item.id]),
    element("span", "preview", highlightHidden(preview)),
    element("span", "place", [`${item.suite} · ${item.category} · ${item.difficulty}`]),
  ]);
  const details = element("details", "", [summary]);
  details.addEventListener("toggle", () => details.append(body(item)), { once: true });
  return details;
}

function draw() {
  const first = page * PAGE_SIZE;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const last = first + shown.length;
  const rows = shown.map(row);
  if (rows.length === 1) rows[0]?.toggleAttribute("open", true);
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
  const chosen = FACETS.map((facet) => ({ facet, value: select(facet).value })).filter(({ value }) => value);
  matches = cases.filter(
    (item) =>
      hasOutcome(item, outcome) &&
      chosen.every(({ facet, value }) => item[facet] === value) &&
      words.every((word) => searchable(item).includes(word)),
  );
  page = 0;
  draw();
}

/** @param {number} step */
function turnPage(step) {
  page += step;
  draw();
  // The button may just have been disabled, which would drop the keyboard's place.
  list.querySelector("summary")?.focus();
}

/**
 * A link elsewhere on the page names its filters in data attributes.
 * @param {HTMLElement} link
 */
function follow(link) {
  search.value = link.dataset["search"] ?? "";
  for (const name of ["outcome", ...FACETS]) {
    const [menu, value] = [select(name), link.dataset[name] ?? ""];
    menu.value = value;
    if (menu.selectedIndex < 0) menu.add(new Option(value, value, false, true));
  }
  filter();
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
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The fields change only after the event.
form.addEventListener("reset", () => requestAnimationFrame(filter));
previous.addEventListener("click", () => turnPage(-1));
next.addEventListener("click", () => turnPage(1));
for (const link of document.querySelectorAll("main a")) {
  if (link instanceof HTMLAnchorElement && link.hash === "#cases") link.addEventListener("click", () => follow(link));
}
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
filter();
