/** Where the host answers the model APIs. Clients made at module level keep these in the snapshot. */

const ORIGIN = "http://model.host.invalid";

/** The same as a run with `--model` sets. The host holds the real keys; a client only insists on having one. */
export const MODEL_VARIABLES = {
  ANTHROPIC_API_KEY: "placeholder",
  ANTHROPIC_BASE_URL: ORIGIN,
  AWS_ACCESS_KEY_ID: "placeholder",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_DEFAULT_REGION: "us-east-1",
  AWS_ENDPOINT_URL_BEDROCK_RUNTIME: ORIGIN,
  AWS_REGION: "us-east-1",
  AWS_SECRET_ACCESS_KEY: "placeholder",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  GEMINI_API_KEY: "placeholder",
  GOOGLE_API_KEY: "placeholder",
  GOOGLE_GEMINI_BASE_URL: ORIGIN,
  GOOGLE_GENERATIVE_AI_API_KEY: "placeholder",
  OPENAI_API_BASE: `${ORIGIN}/v1`,
  OPENAI_API_KEY: "placeholder",
  OPENAI_BASE_URL: `${ORIGIN}/v1`,
};
