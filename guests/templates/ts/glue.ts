// Connects `host` to this project's agent, which keeps its own prompt and tools.

import type { Turn } from "handler-sdk";

// 1. Import your agent here. Each conversation starts afresh, so its history can be a global.

export async function respond(turn: Turn): Promise<string> {
  // 2. Give it `turn.text`, and return its reply.
  throw new Error(`respond() does not pass "${turn.text}" to your agent yet; fill it in`);
}
