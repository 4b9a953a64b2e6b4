// The modules that componentize-js generates from the WIT, and those that the bundler fills in.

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

declare module "wasi:cli/environment@0.2.12" {
  export function getEnvironment(): [string, string][];
}

declare module "wasi:filesystem/preopens@0.2.12" {
  export interface Descriptor {
    openAt(pathFlags: object, path: string, openFlags: object, flags: object): Descriptor;
    statAt(pathFlags: object, path: string): { type: string; size: bigint };
    read(length: bigint, offset: bigint): [Uint8Array, boolean];
    stat(): { size: bigint };
    write(bytes: Uint8Array, offset: bigint): bigint;
    createDirectoryAt(path: string): void;
    removeDirectoryAt(path: string): void;
    unlinkFileAt(path: string): void;
    renameAt(path: string, newFolder: Descriptor, newPath: string): void;
    readDirectory(): { readDirectoryEntry(): { name: string } | undefined };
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

/** For each line of the bundle, `file:line` if the author wrote it. */
declare const authorsLines: Record<number, string>;
