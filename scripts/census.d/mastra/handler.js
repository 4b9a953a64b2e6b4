import { desk } from "./agent.js";

export async function respond(turn) {
  return (await desk.generate(turn.text)).text;
}
