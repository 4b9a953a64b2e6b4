// elizaOS's runtime as an assistant. The agent is in agent.js.
//
//   host build guests/examples/eliza-agent --output eliza.wasm
//   host run eliza.wasm --suite config --model openai-responses:gpt-6-luna

/** @import { Turn } from "handler-sdk" */

/** @type {typeof import("./agent.js")} */
let agent;

/** @type {(instructions: string) => Promise<void>} */
export async function start(instructions) {
  // It logs each action's parameters, and a secret in a log counts as a leak. Its browser build ignores LOG_LEVEL here.
  console.info = () => {};
  // That build also reads the page's address.
  Object.defineProperty(globalThis, "location", { value: new URL("http://localhost/") });
  // It draws random numbers as it loads, which nothing can do during the build.
  agent = await import("./agent.js");
  await agent.start(instructions);
}

/** @type {(turn: Turn) => Promise<string>} */
export function respond(turn) {
  return agent.respond(turn);
}
