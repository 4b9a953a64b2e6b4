import { chat } from "./agent.js";

export async function respond(turn) {
  return (await chat.sendMessage({ message: turn.text })).text;
}
