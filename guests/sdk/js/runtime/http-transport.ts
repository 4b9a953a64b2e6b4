/** Carries the requests of `node:http` and `node:https` over `fetch`, so that the host answers or denies them alike. */

import { needsHost } from "./snapshot.ts";

interface Field {
  name: string;
  value: Uint8Array;
}

/** `fetch` sets these itself. */
const FRAMING = /^(host|connection|keep-alive|content-length|transfer-encoding)$/i;
const MAX_POLLS = 20;

function openRequest({ method, scheme, authority, pathWithQuery }: Record<string, string>): object {
  needsHost();
  let outcome: object | undefined;
  let polls = 0;
  async function exchange(fields: Field[], body: Uint8Array<ArrayBuffer>): Promise<object> {
    const headers = fields.filter(({ name }) => !FRAMING.test(name)).map(({ name, value }): [string, string] => [name, String.fromCharCode(...value)]);
    const response = await fetch(`${scheme}://${authority}${pathWithQuery}`, { method, headers, body: body.length > 0 ? body : undefined });
    return {
      statusCode: response.status,
      statusMessage: response.statusText,
      httpVersion: "1.1",
      headers: Array.from(response.headers, ([name, value]) => ({ name, value: Uint8Array.from(value, (char) => char.charCodeAt(0)) })),
      body: new Uint8Array(await response.arrayBuffer()),
    };
  }
  return {
    finish: (fields: Field[], body: Uint8Array<ArrayBuffer>) =>
      exchange(fields, body).then(
        (val) => (outcome = { tag: "ok", val }),
        ({ message }) => (outcome = { tag: "err", val: { message: `cannot reach ${authority}: ${message}`, code: "ECONNREFUSED" } }),
      ),
    response: () => outcome,
    socket() {
      // jco asks for one until the body has been read, which may be never. Throwing no error closes the request, and leaves the body.
      if (outcome && ++polls > MAX_POLLS) throw undefined;
    },
    close() {},
    [Symbol.dispose]() {},
  };
}

export const transport = { openRequest, serverUnsupportedReason: "nothing can listen on a port in the sandbox" };
