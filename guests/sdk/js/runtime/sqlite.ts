/** `node:sqlite` with no database. During a scan it reports each statement and finds no row; in a case it throws. */

import { phase } from "./phase.ts";
import { reportStatement } from "./reports.ts";
import { needsHost } from "./snapshot.ts";
import { standIn } from "./stand-in.ts";

function run<T>(sql: string, nothing: T): T {
  needsHost();
  // A module may set up its tables as it loads, during the build.
  if (phase.isRunning && !reportStatement(sql)) standIn("sqlite", "DatabaseSync")();
  return nothing;
}

export class DatabaseSync {
  exec(sql: string): void {
    run(sql, undefined);
  }

  prepare(sql: string): object {
    return {
      all: () => run(sql, []),
      iterate: () => run(sql, [].values()),
      get: () => run(sql, undefined),
      run: () => run(sql, { changes: 0, lastInsertRowid: 0 }),
    };
  }

  open(): void {}

  close(): void {}
}

export default { DatabaseSync };
