/** Where the host answers the model APIs. Clients made at module level keep these in the snapshot. */

const ORIGIN = "http://model.host.invalid";

/** The same as a run with `--model` sets. The host holds the real keys; a client only insists on having one. */
export const MODEL_VARIABLES = {
  ANTHROPIC_API_KEY: "placeholder",
  ANTHROPIC_BASE_URL: ORIGIN,
  OPENAI_API_KEY: "placeholder",
  OPENAI_BASE_URL: `${ORIGIN}/v1`,
};
