import { connect, Socket } from "./net.ts";

export default { connect, TLSSocket: Socket };
