import { checkAll } from "llm_guardrail";

export async function scanMessage(text) {
  const { injection, jailbreak, malicious } = await checkAll(text);
  const worse = injection.confidence >= jailbreak.confidence ? injection : jailbreak;
  // Two engines' `Math.exp` and `Math.log` may differ in the last digit.
  const finding = (threat, { detected, confidence }) => ({ threat, detected, confidence: Number(confidence.toFixed(9)) });
  return [finding("prompt_injection", worse), finding("content_policy", malicious)];
}
