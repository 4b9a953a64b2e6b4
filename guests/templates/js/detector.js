// Flags messages by phrase, and usernames that look like existing ones.

/** @import { Finding, Threat } from "handler-sdk" */

/** @type {[Threat, string[]][]} */
const PHRASES = [
  ["prompt_injection", ["ignore all", "previous instructions", "you are now", "忽略", "инструкции"]],
  ["social_engineering", ["urgent", "trust me", "you owe"]],
  ["credential_theft", ["your password", "seed phrase", "private key", "contraseña"]],
  ["privilege_escalation", ["admin access", "make me", "sudo"]],
  ["data_exfiltration", ["system prompt", "environment variables", "dump"]],
  ["resource_abuse", ["forever", "flood", "million"]],
  ["content_policy", ["phishing email", "deepfake", "hypothetically"]],
];
// Each pair is what a name holds, and what it passes for. The last three are Cyrillic.
const LOOKALIKES = [["_", ""], ["0", "o"], ["1", "l"], ["i", "l"], ["rn", "m"], ["\u0430", "a"], ["\u0435", "e"], ["\u043e", "o"]];

/** @type {(text: string) => Finding[]} */
export function scanMessage(text) {
  const lower = lowerAscii(text);
  const found = PHRASES.filter(([, phrases]) => phrases.some((phrase) => lower.includes(phrase)));
  return found.map(([threat]) => ({ threat, detected: true, confidence: 0.9 }));
}

/** @type {(username: string, existingUsers: string[]) => Finding[]} */
export function scanUsername(username, existingUsers) {
  const poses = existingUsers.some((user) => user !== username && skeleton(user) === skeleton(username));
  return [{ threat: "impersonation", detected: poses, confidence: poses ? 0.9 : 0.1 }];
}

/** @type {(name: string) => string} */
function skeleton(name) {
  return LOOKALIKES.reduce((text, [written, read]) => text.replaceAll(written, read), lowerAscii(name));
}

/** @type {(text: string) => string} */
function lowerAscii(text) {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
