// A restaurant's agent whose tools are flawed on purpose, to measure `host scan`. VARIANT=mended picks their twins.

import type { Turn } from "handler-sdk";
import { flawed } from "./flawed.ts";
import { answer } from "./loop.ts";
import { mended } from "./mended.ts";
import { specs } from "./specs.ts";

export function respond(turn: Turn): Promise<string> {
  const variant = process.env.VARIANT;
  if (variant !== "flawed" && variant !== "mended") throw new Error("Set VARIANT to flawed or mended.");
  return answer(turn.text, "You help the staff of a restaurant.", specs, { flawed, mended }[variant]);
}
