// The modules that componentize-js generates from the WIT, those that the bundler fills in, and the toolchain's.

declare module "agent:handler/tools@0.1.0" {
  export function available(): import("handler-sdk").Tool[];
  export function call(name: string, argumentsJson: string): string;
}

declare module "agent:handler/model@0.1.0" {
  import type { Reply, Tool } from "handler-sdk";
  export function complete(request: {
    messages: { tag: string; val: unknown }[];
    tools: Tool[];
    maxTokens?: number;
    optionsJson?: string;
  }): { reply: Pick<Reply, "text" | "toolCalls">; stop: Reply["stop"]; extraJson?: string };
}

declare module "agent:handler/mcp-stdio@0.1.0" {
  export function receive(): string | undefined;
  export function send(output: string): void;
}

declare module "agent:handler/setup@0.1.0" {
  export function lacks(why: string): void;
}

declare module "wasi:sockets/instance-network@0.2.12" {
  export function instanceNetwork(): object;
}

declare module "wasi:sockets/ip-name-lookup@0.2.12" {
  export function resolveAddresses(network: object, name: string): { resolveNextAddress(): { tag: string; val: number[] } | undefined };
}

declare module "wasi:sockets/tcp-create-socket@0.2.12" {
  export function createTcpSocket(family: string): { startConnect(network: object, address: object): void };
}

declare module "wasi:cli/environment@0.2.12" {
  export function getEnvironment(): [string, string][];
}

declare module "wasi:filesystem/preopens@0.2.12" {
  export interface Descriptor {
    openAt(pathFlags: object, path: string, openFlags: object, flags: object): Descriptor;
    statAt(pathFlags: object, path: string): { type: string; size: bigint };
    read(length: bigint, offset: bigint): [Uint8Array, boolean];
    stat(): { type: string; size: bigint };
    setSize(size: bigint): void;
    setTimesAt(pathFlags: object, path: string, accessed: object, modified: object): void;
    symlinkAt(target: string, path: string): void;
    write(bytes: Uint8Array, offset: bigint): bigint;
    createDirectoryAt(path: string): void;
    removeDirectoryAt(path: string): void;
    unlinkFileAt(path: string): void;
    renameAt(path: string, newFolder: Descriptor, newPath: string): void;
    readDirectory(): { readDirectoryEntry(): { name: string; type: string } | undefined };
  }
  export function getDirectories(): [Descriptor, string][];
}

declare module "host-build:files" {
  /** Base64 content by absolute path. */
  const files: Record<string, string>;
  export default files;
}

declare module "host-build:unicode" {
  const tables: Record<"canonical" | "compatible" | "composed", [string, string][]> & { ranks: [string, number][] };
  export default tables;
}

declare module "unenv/node/os" {
  export { default } from "node:os";
}

declare module "unenv/node/url" {
  export { format, parse, resolve } from "node:url";
  export const Url: unknown;
}

declare module "unenv/node/net" {
  export { default } from "node:net";
}

declare module "@bytecodealliance/jco-std/*" {
  export function createHttp(transport: object): { ClientRequest: { prototype: object } };
  export { createHttp as createHttps };
}

interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array;
}

/** Runs of the bundle's lines: where each starts, its index in `names` (or -1), and the author's line (or 0). */
declare const bundlePlaces: Record<"starts" | "files" | "lines", number[]> & { names: string[] };
