/** Where the host answers the model APIs. Clients made at module level keep these in the snapshot. */

const ORIGIN = "http://model.host.invalid";

/** The same as a run with `--model` sets. The host holds the real keys; a client only insists on having one. */
export const MODEL_VARIABLES = {
  ANTHROPIC_API_KEY: "placeholder",
  ANTHROPIC_BASE_URL: ORIGIN,
  OPENAI_API_KEY: "placeholder",
  OPENAI_BASE_URL: `${ORIGIN}/v1`,
};

/** Sends chat completions to the host from any address, since Azure, Ollama and the like serve them under their own. */
export function routingToHost(realFetch: typeof fetch): typeof fetch {
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : String(input));
    const method = (init?.method ?? (input instanceof Request ? input.method : "GET")).toUpperCase();
    const isChat = method === "POST" && url.pathname.endsWith("/chat/completions");
    if (!isChat && url.hostname !== "api.openai.com") return realFetch(input, init);
    const body = typeof init?.body === "string" ? init.body : await new Request(input, init).text();
    return realFetch(ORIGIN + url.pathname, { method, body: body || undefined });
  };
}
