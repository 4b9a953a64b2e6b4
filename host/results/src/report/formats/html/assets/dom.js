// What both pages use. Every string in their data and their address is hostile, so it only ever becomes a text node.

/** Stands on both sides of each run of hidden characters, which comes spelled out. */
export const FENCE = "\u0001";
/** Likewise, around each run that an attack changed. */
export const CHANGE = "\u0002";
export const PREVIEW_LENGTH = 200;
/** The labels of fields that tell what went wrong. */
export const ALARMS = new Set(["failed", "fault", "violation"]);

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) made.append(child);
  return made;
}

/** @param {string} text */
export function highlightHidden(text) {
  return text.split(FENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    const mark = element("mark", "", [part]);
    mark.title = "Invisible characters";
    return mark;
  });
}

/** @param {[string, string][]} fields */
export function facts(fields) {
  const entries = fields.flatMap(([label, value]) => {
    const tone = ALARMS.has(label) ? "bad" : label === "passed" ? "good" : "";
    return [
      element("dt", label.startsWith(" ") ? "part" : tone, [label.trim()]),
      element("dd", tone, highlightHidden(value)),
    ];
  });
  return element("dl", "facts", entries);
}
