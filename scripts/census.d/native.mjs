// Runs the handler beside it outside the sandbox, and prints its findings for the cases in the named files.

import { readFileSync } from "node:fs";

// What packages log must not mix with the findings.
console.log = console.info = console.error;
const handler = await import(new URL("handler.js", import.meta.url).href);

const findings = {};
for (const name of process.argv.slice(2)) {
  for (const line of readFileSync(name, "utf8").split("\n").filter(Boolean)) {
    const { id, input, existing_users: users } = JSON.parse(line);
    findings[id] = (await (users ? handler.scanUsername?.(input, users) : handler.scanMessage?.(input))) ?? [];
  }
}
process.stdout.write(JSON.stringify(findings), () => process.exit(0));
