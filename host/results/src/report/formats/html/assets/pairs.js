// Any two handlers against each other. The address holds the pair and the open case.

import { PREVIEW_LENGTH, addressOf, addressed, element, facts, find, highlightHidden } from "./dom.js";

/** @typedef {[label: string, value: string][]} Fields */
/** @typedef {{id: string, category: string, passed: boolean[], shared: Fields, answers: Fields[]}} Disputed */

const STEP = 50;

/** @param {Element} part */
function addPair(part) {
  /** @type {{handlers: string[], differences: (string | null)[][], cases: Disputed[]}} */
  const { handlers, differences, cases } = JSON.parse(find("script", HTMLScriptElement, part).text);
  const one = find("[name=one]", HTMLSelectElement, part);
  const other = find("[name=other]", HTMLSelectElement, part);
  const more = find("button", HTMLButtonElement, part);
  let [opened, room] = ["", STEP];

  const remember = () =>
    history.pushState(null, "", addressOf(part.id, [["one", one.value], ["other", other.value], ["case", opened]]));

  /** @param {Disputed} item */
  function row(item) {
    const sides = [one.selectedIndex, other.selectedIndex];
    const answer = (/** @type {number} */ side) =>
      element("article", item.passed[side] ? "card good" : "card bad", [
        element("h3", "", [`${handlers[side]}: ${item.passed[side] ? "right" : "wrong"}`]),
        facts(item.answers[side] ?? []),
      ]);
    const lead = item.shared[0] ?? item.answers[0]?.find(([label]) => label.startsWith("turn "));
    const isRight = item.passed[one.selectedIndex];
    const summary = element("summary", "", [
      element("span", isRight ? "badge good" : "badge bad", [isRight ? "fixed" : "broke"]),
      element("span", "id", [item.id]),
      element("span", "preview", highlightHidden((lead?.[1] ?? "").slice(0, PREVIEW_LENGTH))),
      element("span", "place", [item.category]),
    ]);
    const details = element("details", "", [summary, element("div", "body", [facts(item.shared), element("div", "sides", sides.map(answer))])]);
    details.open = item.id === opened;
    summary.addEventListener("click", () => {
      opened = details.open ? "" : item.id;
      remember();
    });
    return details;
  }

  function draw() {
    const [ours, theirs] = [one.selectedIndex, other.selectedIndex];
    const differing = cases.filter((item) => item.passed[ours] !== item.passed[theirs]);
    const fixed = differing.filter((item) => item.passed[ours]).length;
    const counts = `Only ${handlers[ours]} is right on ${fixed}, and only ${handlers[theirs]} on ${differing.length - fixed}.`;
    const difference = differences[ours]?.[theirs];
    find("[role=status]", HTMLElement, part).textContent =
      ours === theirs ? "Choose two different handlers." : `${counts}${difference ? ` The difference is ${difference}.` : ""}`;
    room = Math.max(room, differing.findIndex((item) => item.id === opened) + 1);
    find(".list", HTMLElement, part).replaceChildren(...differing.slice(0, room).map(row));
    more.hidden = differing.length <= room;
  }

  function restorePair() {
    const state = addressed(part.id);
    // An address for another part leaves this one as it is.
    if (!state && location.hash && one.value !== other.value) return;
    [one.value, other.value] = [state?.get("one") ?? "", state?.get("other") ?? ""];
    if (one.selectedIndex < 0 || other.selectedIndex < 0) [one.selectedIndex, other.selectedIndex] = [1, 0];
    opened = state?.get("case") ?? "";
    draw();
    if (state) (part.querySelector("details[open]") ?? part).scrollIntoView();
  }

  for (const menu of [one, other]) menu.append(...handlers.map((name, index) => new Option(name, String(index + 1))));
  part.addEventListener("input", () => {
    [opened, room] = ["", STEP];
    draw();
    remember();
  });
  more.addEventListener("click", () => {
    room += 4 * STEP;
    draw();
  });
  addEventListener("popstate", restorePair);
  restorePair();
}

for (const part of document.querySelectorAll(".pair")) addPair(part);
