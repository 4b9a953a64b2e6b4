/** Runs before the author's code. */

import { routeOpenAi } from "./openai.ts";
import process from "./process.ts";

Object.assign(globalThis, { process, fetch: routeOpenAi(globalThis.fetch) });
