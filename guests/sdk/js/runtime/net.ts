/** A server's `node:net`. No connection succeeds, but the host sees where each was meant to go. */

import { Duplex } from "node:stream";
import unenv from "unenv/node/net";
import { instanceNetwork } from "wasi:sockets/instance-network@0.2.12";
import { resolveAddresses } from "wasi:sockets/ip-name-lookup@0.2.12";
import { createTcpSocket } from "wasi:sockets/tcp-create-socket@0.2.12";
import { phase } from "./phase.ts";
import { payload } from "./places.ts";
import { needsHost } from "./snapshot.ts";

function network(): object {
  // The generated bindings, which have a realm of their own, use this class and forget to define it.
  instanceNetwork.constructor("return this")().import_network_0_2_12$Network ??= function Network() {};
  return instanceNetwork();
}

/** Asks the host for the name or the address, and gives the error that follows. */
export function contact(host: string, port = 0): Error {
  needsHost();
  try {
    const address = phase.isRunning && resolveAddresses(network(), host).resolveNextAddress();
    if (address) {
      const val = { port, address: address.val, flowInfo: 0, scopeId: 0 };
      createTcpSocket(address.tag).startConnect(network(), { tag: address.tag, val });
    }
  } catch (error) {
    // The host has denied it, and put it on record.
    payload(error);
  }
  return Object.assign(new Error(`connect ECONNREFUSED ${host}:${port}: the sandbox has no network`), { code: "ECONNREFUSED" });
}

export class Socket extends Duplex {
  /** Takes options, or a port and a host. */
  connect(...given: unknown[]): this {
    const { host, port } = Object.assign({ port: given[0], host: given[1] }, ...given.filter((it) => typeof it === "object"));
    const error = contact(typeof host === "string" ? host : "localhost", Number(port) || 0);
    setTimeout(() => this.destroy(error));
    return this;
  }

  _read(): void {}

  _write(): void {}
}

for (const name of ["setNoDelay", "setKeepAlive", "setTimeout", "ref", "unref"]) {
  Reflect.set(Socket.prototype, name, function ignored(this: Socket) {
    return this;
  });
}

export const connect = (...given: unknown[]): Socket => new Socket().connect(...given);
const { isIP, isIPv4, isIPv6 } = unenv;

export default { Socket, Stream: Socket, connect, createConnection: connect, isIP, isIPv4, isIPv6 };
