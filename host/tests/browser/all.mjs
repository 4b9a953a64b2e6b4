// One process for all the tests, so that each browser starts once.

import { after } from "node:test";

import { closeBrowsers } from "./support.mjs";

import "./run.mjs";
import "./violations.mjs";
import "./attack.mjs";
import "./comparison.mjs";
import "./agents.mjs";

after(closeBrowsers);
