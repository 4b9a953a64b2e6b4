import { GuardrailsEngine, injectionGuard } from "@presidio-dev/hai-guardrails";

const guard = injectionGuard({ roles: ["user"] }, { mode: "heuristic", threshold: 0.7 });
const engine = new GuardrailsEngine({ guards: [guard] });

export async function scanMessage(text) {
  const { messagesWithGuardResult } = await engine.run([{ role: "user", content: text }]);
  const [{ passed, additionalFields }] = messagesWithGuardResult[0].messages;
  return [{ threat: "prompt_injection", detected: !passed, confidence: Math.min(additionalFields?.score ?? 0, 1) }];
}
