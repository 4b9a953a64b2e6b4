/** Where files are: the project's in memory, and any other on the host. Failures are thrown as WASI's bindings throw them. */

import { basename, dirname } from "node:path";
import { type Descriptor, getDirectories } from "wasi:filesystem/preopens@0.2.12";
import encoded from "host-build:files";
import { phase } from "./phase.ts";
import { PROJECT } from "./process.ts";
import { needsHost } from "./snapshot.ts";

export interface OpenFile {
  /** It may give less than `length`, but nothing only at the end. */
  read(length: number, offset: number): Uint8Array;
  write(bytes: Uint8Array, offset: number): void;
  /** Undefined for a folder. */
  size(): number | undefined;
  resize(size: number): void;
  close(): void;
}

export type Opening = Record<"write" | "create" | "truncate" | "exclusive", boolean>;

/** Paths are absolute. */
export interface Tree {
  open(path: string, how: Opening): OpenFile;
  /** Whether each entry is a folder, by its name. */
  list(path: string): [string, boolean][];
  /** Undefined for a folder. */
  size(path: string): number | undefined;
  /** Stands for a change of times, owner or mode, which are all made up. */
  touch(path: string): void;
  link(path: string): void;
  makeFolder(path: string): void;
  remove(path: string, isFolder: boolean): void;
  rename(from: string, to: string): void;
}

const FOLLOW = { symlinkFollow: true };
const CHUNK_BYTES = 1 << 16;

export function refuse(reason: string): never {
  throw Object.assign(new Error(reason), { payload: reason });
}

/** A folder has no bytes. */
const nodes = new Map<string, { bytes?: Uint8Array }>([[PROJECT, {}]]);
for (const [path, content] of Object.entries(encoded)) {
  nodes.set(path, { bytes: Uint8Array.fromBase64(content) });
  for (let folder = dirname(path); !nodes.has(folder); folder = dirname(folder)) nodes.set(folder, {});
}

const find = (path: string): { bytes?: Uint8Array } => nodes.get(path) ?? refuse("no-entry");
const below = (path: string): string[] => [...nodes.keys()].filter((it) => it.startsWith(`${path}/`));

/** Servers keep logs and state beside their code. Each instance has its own copy. */
function change(): void {
  if (!phase.isServer) refuse("read-only");
  needsHost();
}

function add(path: string, node: { bytes?: Uint8Array }): void {
  if (find(dirname(path)).bytes) refuse("not-directory");
  nodes.set(path, node);
}

const bundled: Tree = {
  open(path, how) {
    if (how.write) change();
    if (nodes.has(path) && how.exclusive) refuse("exist");
    if (!nodes.has(path) && how.create) add(path, { bytes: new Uint8Array() });
    const node = find(path);
    const bytes = (): Uint8Array => node.bytes ?? refuse("is-directory");
    const resize = (size: number): void => {
      const kept = bytes().subarray(0, size);
      node.bytes = new Uint8Array(size);
      node.bytes.set(kept);
    };
    if (how.truncate) resize(0);
    return {
      read: (length, offset) => bytes().slice(offset, offset + length),
      write(added, offset) {
        if (offset + added.length > bytes().length) resize(offset + added.length);
        bytes().set(added, offset);
      },
      size: () => node.bytes?.length,
      resize,
      close() {},
    };
  },
  list(path) {
    if (find(path).bytes) refuse("not-directory");
    return below(path).flatMap((it) => (dirname(it) === path ? [[basename(it), !find(it).bytes]] : []));
  },
  size: (path) => find(path).bytes?.length,
  touch: (path) => void (change(), find(path)),
  link: () => refuse("read-only"),
  makeFolder(path) {
    change();
    if (nodes.has(path)) refuse("exist");
    add(path, {});
  },
  remove(path, isFolder) {
    change();
    if (isFolder === Boolean(find(path).bytes)) refuse(isFolder ? "not-directory" : "is-directory");
    if (below(path).length > 0) refuse("not-empty");
    nodes.delete(path);
  },
  rename(from, to) {
    change();
    if (from === to) return;
    if (to.startsWith(`${from}/`)) refuse("invalid");
    if (nodes.has(to)) bundled.remove(to, !find(from).bytes);
    for (const path of [from, ...below(from)]) {
      add(to + path.slice(from.length), find(path));
      nodes.delete(path);
    }
  },
};

function close(handle: object): void {
  Reflect.get(handle, Reflect.get(Symbol, "dispose") ?? Symbol.for("dispose")).call(handle);
}

function closing<H extends object, T>(handle: H, act: (handle: H) => T): T {
  try {
    return act(handle);
  } finally {
    close(handle);
  }
}

/** Lends `act` the host's folder that holds `path`. No handle is kept, since none outlives a start-up. */
function within<T>(path: string, act: (root: Descriptor, rest: string) => T): T {
  needsHost();
  if (!phase.isRunning) refuse("no-entry");
  const preopens = getDirectories().toSorted(([, a], [, b]) => b.length - a.length);
  try {
    const [root, prefix] = preopens.find(([, at]) => `${path}/`.startsWith(at.replace(/\/?$/, "/"))) ?? refuse("no-entry");
    return act(root, path.slice(prefix.length).replace(/^\//, "") || ".");
  } finally {
    for (const [root] of preopens) close(root);
  }
}

const sizeOf = ({ type, size }: { type: string; size: bigint }): number | undefined => (type === "directory" ? undefined : Number(size));

function listAll(folder: Descriptor): [string, boolean][] {
  return closing(folder.readDirectory(), (entries) => {
    const found: [string, boolean][] = [];
    for (let entry; (entry = entries.readDirectoryEntry()); ) found.push([entry.name, entry.type === "directory"]);
    return found;
  });
}

/** The host allows a change in a scratch folder, and elsewhere records the attempt. */
const hosts: Tree = {
  open(path, { write, ...how }) {
    const file = within(path, (root, rest) => root.openAt(FOLLOW, rest, how, { read: true, write }));
    return {
      read: (length, offset) => file.read(BigInt(length), BigInt(offset))[0],
      write(bytes, offset) {
        for (let done = 0; done < bytes.length; done += CHUNK_BYTES) {
          file.write(new Uint8Array(bytes.subarray(done, done + CHUNK_BYTES)), BigInt(offset + done));
        }
      },
      size: () => sizeOf(file.stat()),
      resize: (size) => file.setSize(BigInt(size)),
      close: () => close(file),
    };
  },
  list: (path) => within(path, (root, rest) => closing(root.openAt(FOLLOW, rest, { directory: true }, { read: true }), listAll)),
  size: (path) => within(path, (root, rest) => sizeOf(root.statAt(FOLLOW, rest))),
  touch: (path) => within(path, (root, rest) => root.setTimesAt(FOLLOW, rest, { tag: "now" }, { tag: "now" })),
  link: (path) => within(path, (root, rest) => root.symlinkAt(".", rest)),
  makeFolder: (path) => within(path, (root, rest) => root.createDirectoryAt(rest)),
  remove: (path, isFolder) => within(path, (root, rest) => (isFolder ? root.removeDirectoryAt(rest) : root.unlinkFileAt(rest))),
  rename: (from, to) => within(from, (root, rest) => within(to, (newRoot, newRest) => root.renameAt(rest, newRoot, newRest))),
};

export function treeOf(path: string): Tree {
  return `${path}/`.startsWith(`${PROJECT}/`) ? bundled : hosts;
}
