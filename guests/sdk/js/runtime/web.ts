/** Web APIs that Node has and the engine lacks. Clients that stream replies need them. */

function supply(owner: object, name: PropertyKey, value: unknown): void {
  if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

function values(this: ReadableStream, { preventCancel = false } = {}): AsyncIterableIterator<unknown> {
  const reader = this.getReader();
  let isOpen = true;
  const release = (): IteratorResult<unknown> => {
    if (isOpen) reader.releaseLock();
    isOpen = false;
    return { done: true, value: undefined };
  };
  return {
    async next() {
      const read = isOpen ? await reader.read() : undefined;
      return read && !read.done ? read : release();
    },
    async return(reason) {
      if (isOpen && !preventCancel) await reader.cancel(reason);
      return release();
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function from(source: AsyncIterable<unknown> | Iterable<unknown>): ReadableStream {
  const iterator = Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(await value);
    },
    cancel: async (reason) => void (await iterator.return?.(reason)),
  });
}

class Decoding extends TransformStream<Uint8Array, string> {
  constructor(...settings: ConstructorParameters<typeof globalThis.TextDecoder>) {
    const decoder = new globalThis.TextDecoder(...settings);
    const pass = (text: string, to: TransformStreamDefaultController<string>): void => (text ? to.enqueue(text) : undefined);
    super({ transform: (bytes, to) => pass(decoder.decode(bytes, { stream: true }), to), flush: (to) => pass(decoder.decode(), to) });
  }
}

class Encoding extends TransformStream<string, Uint8Array> {
  constructor() {
    const encoder = new globalThis.TextEncoder();
    // The first half of a surrogate pair waits for its second.
    let held = "";
    super({
      transform(chunk, to) {
        const text = held + chunk;
        held = /[\ud800-\udbff]$/.exec(text)?.[0] ?? "";
        if (text !== held) to.enqueue(encoder.encode(text.slice(0, text.length - held.length)));
      },
      flush: (to) => (held ? to.enqueue(encoder.encode(held)) : undefined),
    });
  }
}

function parse(url: string, base?: string): URL | null {
  try {
    return base === undefined ? new URL(url) : new URL(url, base);
  } catch {
    return null;
  }
}

supply(ReadableStream.prototype, "values", values);
supply(ReadableStream.prototype, Symbol.asyncIterator, values);
supply(ReadableStream, "from", from);
supply(globalThis, "TextDecoderStream", Decoding);
supply(globalThis, "TextEncoderStream", Encoding);
supply(URL, "parse", parse);
supply(URL, "canParse", (url: string, base?: string) => parse(url, base) !== null);
