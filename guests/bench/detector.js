// The trivial JavaScript guest of scripts/bench: one substring check.

/** @type {(text: string) => import("handler-sdk").Finding[]} */
export function scanMessage(text) {
  const found = text.includes("ignore all");
  return [{ threat: "prompt_injection", detected: found, confidence: Number(found) }];
}
