// Any two handlers against each other. The address holds each pair and its open cases.

import { addressed, follow, remember, start } from "./address.js";
import { PREVIEW_LENGTH, element, facts, find, highlightHidden } from "./dom.js";

/** @typedef {[label: string, value: string][]} Fields */
/** @typedef {{id: string, category: string, passed: boolean[], shared: Fields, answers: Fields[]}} Disputed */
/**
 * @typedef {object} Board
 * @property {string} suite
 * @property {string[]} handlers
 * @property {(string | null)[]} pages The address of each handler's own page.
 * @property {[leader: number, next: number]} best
 * @property {Record<string, string | null>} differences By the places of the better and the worse, as in "2 0".
 * @property {Disputed[]} cases
 */

const STEP = 50;

/** @param {Element} part */
function addPair(part) {
  /** @type {Board} */
  const { suite, handlers, pages, best, differences, cases } = JSON.parse(find("script", HTMLScriptElement, part).text);
  const one = find("[name=one]", HTMLSelectElement, part);
  const other = find("[name=other]", HTMLSelectElement, part);
  const more = find("button", HTMLButtonElement, part);
  const named = (/** @type {string} */ name) => part.id.replace("pair", name);
  /** @type {Set<string>} */
  let opened = new Set();
  let room = STEP;

  const rememberPair = () =>
    remember(part.id, { [named("one")]: one.value, [named("other")]: other.value, [named("case")]: [...opened] });

  /**
   * @param {Disputed} item
   * @param {number} side
   */
  function answer(item, side) {
    const title = element("h3", "", [`${handlers[side]}: ${item.passed[side] ? "right" : "wrong"}`]);
    const card = element("article", item.passed[side] ? "card good" : "card bad", [title, facts(item.answers[side] ?? [])]);
    if (pages[side]) {
      const link = element("a", "", ["Open on its page, with the command to run it again"]);
      link.href = `${pages[side]}#cases?${new URLSearchParams({ case: `${suite}/${item.id}` })}`;
      card.append(link);
    }
    return card;
  }

  /** @param {Disputed} item */
  function row(item) {
    const sides = [one.selectedIndex, other.selectedIndex].map((side) => answer(item, side));
    const lead = item.shared.find(([label]) => label !== "search") ?? item.answers[0]?.find(([label]) => label.startsWith("turn "));
    const isRight = item.passed[one.selectedIndex];
    const summary = element("summary", "", [
      element("span", isRight ? "badge good" : "badge bad", [isRight ? "right" : "wrong"]),
      element("span", "id", [item.id]),
      element("span", "preview", highlightHidden((lead?.[1] ?? "").slice(0, PREVIEW_LENGTH))),
      element("span", "place", [item.category]),
    ]);
    const details = element("details", "", [summary, element("div", "body", [facts(item.shared), element("div", "sides", sides)])]);
    details.open = opened.has(item.id);
    summary.addEventListener("click", () => {
      opened[details.open ? "delete" : "add"](item.id);
      rememberPair();
    });
    return details;
  }

  /**
   * @param {number} ours
   * @param {number} theirs
   */
  function difference(ours, theirs) {
    const [better, worse] = `${ours} ${theirs}` in differences ? [ours, theirs] : [theirs, ours];
    const found = differences[`${better} ${worse}`];
    if (found === undefined) return "To test the difference against chance, give these two to host compare.";
    return found ? `${handlers[better]} against ${handlers[worse]}: ${found}.` : "";
  }

  function draw() {
    const [ours, theirs] = [one.selectedIndex, other.selectedIndex];
    const differing = cases.filter((item) => item.passed[ours] !== item.passed[theirs]);
    const right = differing.filter((item) => item.passed[ours]).length;
    const counts = `Where they differ, ${handlers[ours]} is right on ${right} and wrong on ${differing.length - right}.`;
    find("[role=status]", HTMLElement, part).textContent =
      ours === theirs ? "Choose two different handlers." : `${counts} ${difference(ours, theirs)}`;
    room = Math.max(room, differing.findLastIndex((item) => opened.has(item.id)) + 1);
    find(".list", HTMLElement, part).replaceChildren(...differing.slice(0, room).map(row));
    more.hidden = differing.length <= room;
  }

  function restorePair() {
    const state = addressed();
    [one.value, other.value] = [state.get(named("one")) ?? "", state.get(named("other")) ?? ""];
    if (one.selectedIndex < 0 || other.selectedIndex < 0) [other.selectedIndex, one.selectedIndex] = best;
    opened = new Set(state.getAll(named("case")));
    draw();
  }

  for (const menu of [one, other]) menu.append(...handlers.map((name, index) => new Option(name, String(index + 1))));
  part.addEventListener("input", () => {
    [opened, room] = [new Set(), STEP];
    draw();
    rememberPair();
  });
  more.addEventListener("click", () => {
    room += 4 * STEP;
    draw();
  });
  follow(restorePair);
}

for (const part of document.querySelectorAll(".pair")) addPair(part);
start();
