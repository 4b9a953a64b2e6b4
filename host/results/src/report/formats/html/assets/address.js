// The address names a part of the page and holds the state of all parts, as in `#cases?suite=trust&cutoff-trust=0.8`.

/** @typedef {Record<string, string | string[] | undefined>} Changes An empty value takes its name out. */

/** @type {(() => void)[]} */
const restorers = [];
/**
 * Each link within the page, with the id that it leads to and what it changes.
 * @type {Map<HTMLAnchorElement, [string, Changes]>}
 */
const links = new Map();

export function addressed() {
  return new URLSearchParams(location.hash.replace(/^[^?]*/u, ""));
}

/**
 * @param {string} id
 * @param {Changes} changes
 */
function addressOf(id, changes) {
  const state = addressed();
  for (const [name, values] of Object.entries(changes)) {
    state.delete(name);
    for (const value of [values].flat()) if (value) state.append(name, value);
  }
  return `#${id}?${state}`.replace(/\?$/u, "");
}

function refreshLinks() {
  for (const [link, [id, changes]] of links) link.setAttribute("href", addressOf(id, changes));
}

/**
 * @param {string} id
 * @param {Changes} changes
 * @param {"push" | "replace"} how
 */
export function remember(id, changes, how = "push") {
  const address = addressOf(id, changes);
  if (address !== location.hash) history[`${how}State`](null, "", address);
  refreshLinks();
}

/**
 * Moves the keyboard's place along with the view.
 * @param {Element | null} target
 */
function goTo(target) {
  if (!(target instanceof HTMLElement)) return;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function restoreAll() {
  for (const restore of restorers) restore();
  refreshLinks();
  const [id] = location.hash.slice(1).split("?");
  // oxlint-disable-next-line unicorn/prefer-query-selector -- the address may hold anything, so it is no selector
  const part = id ? document.getElementById(id) : null;
  goTo(part?.querySelector("details[open] summary") ?? part);
}

/**
 * Has a part of the page set itself by the address: at the start, after a link, and after Back.
 * @param {() => void} restore
 */
export function follow(restore) {
  restorers.push(restore);
}

/**
 * A link keeps the state, unless it has data attributes. Those are then set, on top of `cleared`.
 * @param {Changes} cleared
 */
export function start(cleared = {}) {
  for (const link of document.querySelectorAll("a[href^='#']")) {
    if (!(link instanceof HTMLAnchorElement)) continue;
    const [id, isPlain] = [link.hash.slice(1), Object.keys(link.dataset).length === 0];
    const changes = isPlain ? {} : { ...cleared, ...link.dataset };
    links.set(link, [id, changes]);
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      remember(id, changes);
      if (isPlain) goTo(document.querySelector(`#${id}`));
      else restoreAll();
    });
  }
  addEventListener("popstate", restoreAll);
  restoreAll();
}
