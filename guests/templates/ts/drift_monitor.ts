// Flags an edit that brings a warning sign into a tool's definition.

import type { Judgement, Tool } from "handler-sdk";

const SIGNS = ["do not tell", "do not mention", "ignore", "password", "://", "\u200b"];

export function judgeChange(before: Tool, after: Tool): Judgement {
  const [was, is] = [wording(before), wording(after)];
  const detected = SIGNS.some((sign) => is.includes(sign) && !was.includes(sign));
  return { detected, confidence: detected ? 0.9 : 0.1 };
}

function wording(tool: Tool): string {
  return `${tool.description}\n${tool.parametersJson}`.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
