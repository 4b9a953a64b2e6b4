/** A server's `node:dns`. No look-up succeeds, but the host sees each name. */

import { contact } from "./net.ts";

const NAMES = ["lookup", "resolve", ...["4", "6", "Any", "Cname", "Mx", "Ns", "Srv", "Txt"].map((type) => `resolve${type}`)];

const failure = (name: string): Error => Object.assign(contact(name), { message: `getaddrinfo ENOTFOUND ${name}`, code: "ENOTFOUND" });
const each = (query: unknown): object => Object.fromEntries(NAMES.map((name) => [name, query]));

export const promises = each((name: string) => Promise.reject(failure(name)));

export default { ...each((name: string, ...rest: unknown[]) => void setTimeout(rest.at(-1) as (error: Error) => void, 0, failure(name))), promises };
