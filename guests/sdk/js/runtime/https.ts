import { createHttps } from "@bytecodealliance/jco-std/wasi/0.2.x/node/24.x.x/https/core";
import { transport } from "./http-transport.ts";
import "./http.ts";

export default createHttps(transport);
