/** `node:url`, with the older functions that jco refuses and many packages call. */

import url from "node:url";
import { format, parse, resolve, Url } from "unenv/node/url";

export * from "node:url";
export { format, parse, resolve, Url };
export default { ...url, format, parse, resolve, Url };
