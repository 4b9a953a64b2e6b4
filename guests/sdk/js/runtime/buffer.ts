/** Has the engine convert UTF-8 for `Buffer`, whose own code is JavaScript and far slower. */

import { Buffer } from "node:buffer";

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];
const { from, prototype } = Buffer;
const { toString } = prototype;
const isUtf8 = (encoding: unknown): boolean => encoding === undefined || encoding === "utf8" || encoding === "utf-8";

prototype.toString = function decode(this: Buffer, encoding?: BufferEncoding, start = 0, end = this.length): string {
  if (!isUtf8(encoding) || !(start >= 0 && start <= end && end <= this.length)) return toString.call(this, encoding, start, end);
  return decoder.decode(new Uint8Array(this.buffer, this.byteOffset + start, end - start));
};

Buffer.from = function encode(this: unknown, ...given: unknown[]): Buffer {
  return Reflect.apply(from, this, typeof given[0] === "string" && isUtf8(given[1]) ? [encoder.encode(given[0]).buffer] : given);
} as typeof from;
