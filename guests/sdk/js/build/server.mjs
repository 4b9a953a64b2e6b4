/** Tells an MCP server from a handler without running it, since a server's own code must not run during the build. */

const NAMES = "scanMessage|scanUsername|respond|judgeTrace|judgeChange";
/** One of them in code, and not in a sentence. */
export const HANDLER_NAME = new RegExp(`\\b(${NAMES})\\s*([(:=,}]|$)`);

/** The SDKs' errors keep the class's name through a minifier. The second form is a server on no SDK. @param {string} code */
export function servesStdio(code) {
  return code.includes("StdioServerTransport") || (code.includes("process.stdin") && code.includes("tools/list"));
}

/** An agent's framework may hold a server too, so what the main module exports comes first. @param {import("./plugin.mjs").Sandbox} learnt */
export function isServer({ servesStdio: serves, entryExports, namesHandler }) {
  const isOpaque = entryExports.some((name) => name === "default" || name === "*");
  return serves && !entryExports.some((name) => HANDLER_NAME.test(name)) && !(isOpaque && namesHandler);
}
