/** Runs an MCP server's own main module, and carries its standard input and output. */

import { receive } from "agent:handler/mcp-stdio@0.1.0";
import { phase } from "./phase.ts";
import { describe } from "./places.ts";
import { reportedVariables } from "./reports.ts";
import { crash, ending, nextOutput, setArguments, stdin } from "./server-process.ts";
import { hasTimers, sleep, startTimers } from "./timers.ts";

/** The sandbox's clock moves on only when nothing is ready to run, and a wait costs no real time. */
const MOMENT_MS = 1;
const HOUR_MS = 3_600_000;

let main: { path: string; load(): Promise<unknown> };

export function setMain(path: string, load: () => Promise<unknown>): void {
  main = { path, load };
}

async function relay(): Promise<void> {
  for (;;) {
    await sleep(MOMENT_MS);
    if (ending.isOver) return;
    reportedVariables.clear();
    const message = receive();
    if (message !== undefined) {
      stdin.push(`${message}\n`);
    } else if (!(await sleep(HOUR_MS, nextOutput())) && !hasTimers()) {
      throw stdin.readableFlowing === null
        ? "the server ended without reading its standard input. It may need an argument or a variable, such as one that chooses stdio"
        : "the client waits for an answer, and the server has nothing left to do";
    }
  }
}

export const mcpServer = {
  async serve(given: string[]): Promise<void> {
    phase.isRunning = true;
    setArguments([main.path, ...given]);
    startTimers();
    main.load().catch(crash);
    try {
      await Promise.race([ending.promise, relay()]);
    } catch (error) {
      // A thrown string is the result's error side; an `Error` would abort without a word.
      throw (typeof error === "string" ? error : describe(error)).toWellFormed();
    }
  },
};
