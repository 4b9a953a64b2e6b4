/** The `undici` package, which needs sockets and WebAssembly, over the engine's `fetch`. Agents and proxies do nothing. */

import { Readable } from "node:stream";

export const { Headers, Request, Response, FormData, File } = globalThis;
export const fetch: typeof globalThis.fetch = (...given) => globalThis.fetch(...given);

export class Dispatcher {
  compose = (): this => this;
  close = async (): Promise<void> => {};
  destroy = this.close;
}

export { Dispatcher as Agent, Dispatcher as EnvHttpProxyAgent, Dispatcher as ProxyAgent, Dispatcher as RetryAgent };
export const getGlobalDispatcher = (): Dispatcher => new Dispatcher();
export function setGlobalDispatcher(): void {}

export async function request(url: string | URL, { method, headers, body, signal }: RequestInit = {}): Promise<object> {
  const response = await fetch(url, { method, headers, body, signal });
  const chunks = (async function* read() {
    yield await response.arrayBuffer().then((bytes) => Buffer.from(bytes));
  })();
  const readers = { text: () => response.text(), json: () => response.json(), arrayBuffer: () => response.arrayBuffer(), dump: async () => {} };
  return { statusCode: response.status, headers: Object.fromEntries(response.headers), body: Object.assign(Readable.from(chunks), readers) };
}
