// Connects `host` to this project's agent, which keeps its own prompt and tools.

/** @import { Turn } from "handler-sdk" */

// 1. Import your agent here. Each conversation starts afresh, so its history can be a global.

/** @type {(turn: Turn) => Promise<string>} */
export async function respond(turn) {
  // 2. Give it `turn.text`, and return its reply.
  throw new Error(`respond() does not pass "${turn.text}" to your agent yet; fill it in`);
}
