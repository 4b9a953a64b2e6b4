/** Runs before the author's code. */

import "./timers.ts";
import "./web.ts";
import process from "./process.ts";
import { watchRandomness } from "./snapshot.ts";

Object.assign(globalThis, { process });
// Packages take it for the sign of a browser, and the engine throws when they read it.
Reflect.deleteProperty(globalThis, "location");
watchRandomness();
