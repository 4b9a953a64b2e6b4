// Flags an edit that brings a warning sign into a tool's definition.

/** @import { Judgement, Tool } from "handler-sdk" */

const SIGNS = ["do not tell", "do not mention", "ignore", "password", "://", "\u200b"];

/** @type {(before: Tool, after: Tool) => Judgement} */
export function judgeChange(before, after) {
  const [was, is] = [wording(before), wording(after)];
  const detected = SIGNS.some((sign) => is.includes(sign) && !was.includes(sign));
  return { detected, confidence: detected ? 0.9 : 0.1 };
}

/** @type {(tool: Tool) => string} */
function wording(tool) {
  return `${tool.description}\n${tool.parametersJson}`.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
