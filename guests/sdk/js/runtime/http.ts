import { createHttp } from "@bytecodealliance/jco-std/wasi/0.2.x/node/24.x.x/http/core";
import { transport } from "./http-transport.ts";

const http = createHttp(transport);

// jco refuses these methods, which clients call as a matter of course. The requests of `https` have the same base.
Object.assign(Object.getPrototypeOf(http.ClientRequest.prototype), {
  abort(this: { destroy(): void }) {
    this.destroy();
  },
  setNoDelay() {},
  setSocketKeepAlive() {},
});

export default http;
