/** `node:fs` on whole files: the project's data files from memory, and any other path from the host. */

import { Buffer } from "node:buffer";
import { dirname, resolve } from "node:path";
import { type Descriptor, getDirectories } from "wasi:filesystem/preopens@0.2.12";
import { link } from "handler-sdk";
import encoded from "host-build:files";
import { payload } from "./places.ts";
import { cwd, stderr, stdout } from "./process.ts";

type Path = string | URL;
type Options = BufferEncoding | { encoding?: BufferEncoding | null; withFileTypes?: boolean; flag?: string } | null;
type Data = string | ArrayBufferView;

interface Stats {
  size: number;
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

interface Tree {
  read(path: string): Uint8Array;
  list(path: string): string[];
  /** Undefined for a folder. */
  size(path: string): number | undefined;
}

const FOLLOW = { symlinkFollow: true };
const WRITE_BYTES = 1 << 16;
const CODES: Record<string, string> = {
  "no-entry": "ENOENT",
  "is-directory": "EISDIR",
  "not-directory": "ENOTDIR",
  "read-only": "EROFS",
  "not-empty": "ENOTEMPTY",
  "insufficient-space": "ENOSPC",
  "name-too-long": "ENAMETOOLONG",
  exist: "EEXIST",
  invalid: "EINVAL",
  busy: "EBUSY",
};
const files = new Map(Object.entries(encoded).map(([path, content]) => [path, Buffer.from(content, "base64")]));

/** Fails the way the WASI bindings do. */
function refuse(reason: string): never {
  throw Object.assign(new Error(reason), { payload: reason });
}

const bundled: Tree = {
  read: (path) => files.get(path) ?? (bundled.list(path) && refuse("is-directory")),
  list(path) {
    const inside = [...files.keys()].filter((file) => file.startsWith(`${path}/`));
    if (inside.length === 0 && path !== cwd()) refuse(files.has(path) ? "not-directory" : "no-entry");
    return [...new Set(inside.map((file) => file.slice(path.length + 1).split("/")[0]))];
  },
  size: (path) => files.get(path)?.length ?? void bundled.list(path),
};

/** Lends `act` the host's folder that holds `path`. No handle is kept, since none outlives a start-up. */
function within<T>(path: string, act: (root: Descriptor, rest: string) => T): T {
  if (!link.host) refuse("no-entry");
  const preopens = getDirectories().toSorted(([, a], [, b]) => b.length - a.length);
  try {
    const [root, prefix] = preopens.find(([, at]) => `${path}/`.startsWith(at.replace(/\/?$/, "/"))) ?? refuse("no-entry");
    return act(root, path.slice(prefix.length).replace(/^\//, "") || ".");
  } finally {
    for (const [root] of preopens) close(root);
  }
}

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

function open(path: string, openFlags: object, flags: object = { read: true }): Descriptor {
  return within(path, (root, rest) => root.openAt(FOLLOW, rest, openFlags, flags));
}

function readAll(file: Descriptor): Uint8Array {
  const chunks: Uint8Array[] = [];
  for (let offset = 0n, ended = false; !ended; ) {
    const [chunk, atEnd] = file.read(1n << 16n, offset);
    chunks.push(chunk);
    offset += BigInt(chunk.length);
    ended = atEnd || chunk.length === 0;
  }
  return Buffer.concat(chunks);
}

function listAll(folder: Descriptor): string[] {
  return closing(folder.readDirectory(), (entries) => {
    const names: string[] = [];
    for (let entry; (entry = entries.readDirectoryEntry()); ) names.push(entry.name);
    return names;
  });
}

const hosts: Tree = {
  read: (path) => closing(open(path, {}), readAll),
  list: (path) => closing(open(path, { directory: true }), listAll),
  size(path) {
    const { type, size } = within(path, (root, rest) => root.statAt(FOLLOW, rest));
    return type === "directory" ? undefined : Number(size);
  },
};

function absolute(path: Path): string {
  return resolve(typeof path === "string" ? path : decodeURIComponent(path.pathname));
}

/** Picks the tree for a path, and gives its errors Node's shape. */
function at<T>(given: Path, act: (tree: Tree, path: string) => T): T {
  const path = absolute(given);
  try {
    return act(`${path}/`.startsWith(`${cwd()}/`) ? bundled : hosts, path);
  } catch (error) {
    const code = CODES[payload<string>(error)] ?? "EACCES";
    throw Object.assign(new Error(`${code}: cannot use '${path}'`), { code, path });
  }
}

export function readFileSync(path: Path, options?: Options): Buffer | string {
  const bytes = at(path, (tree, found) => tree.read(found));
  const encoding = typeof options === "string" ? options : options?.encoding;
  // The engine's decoder is far quicker than that of `Buffer`, which is JavaScript.
  if (encoding === "utf8" || encoding === "utf-8") return new globalThis.TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const content = Buffer.from(bytes);
  return encoding ? content.toString(encoding) : content;
}

export function statSync(path: Path): Stats {
  const size = at(path, (tree, found) => tree.size(found));
  return { size: size ?? 0, isFile: () => size !== undefined, isDirectory: () => size === undefined, isSymbolicLink: () => false };
}

export function readdirSync(path: Path, options?: Options): (string | (Stats & { name: string }))[] {
  const withTypes = typeof options === "object" && options?.withFileTypes;
  return at(path, (tree, found) => tree.list(found).toSorted().map((name) => (withTypes ? { name, ...statSync(`${found}/${name}`) } : name)));
}

export function accessSync(path: Path): void {
  statSync(path);
}

export function existsSync(path: Path): boolean {
  try {
    return Boolean(statSync(path));
  } catch {
    return false;
  }
}

/** The host allows it in a scratch folder, and elsewhere records the attempt. */
function change(path: Path, act: (root: Descriptor, rest: string) => void): void {
  at(path, (tree, found) => (tree === hosts ? within(found, act) : refuse("read-only")));
}

function bytesOf(data: Data, encoding?: BufferEncoding | null): Uint8Array {
  if (typeof data !== "string") return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return !encoding || encoding === "utf8" || encoding === "utf-8" ? new globalThis.TextEncoder().encode(data) : Buffer.from(data, encoding);
}

function store(path: Path, data: Data, options: Options | undefined, usualFlag: string): void {
  const { encoding, flag = usualFlag } = typeof options === "string" ? { encoding: options } : (options ?? {});
  const bytes = bytesOf(data, encoding);
  const how = { create: !flag.includes("r"), truncate: flag.includes("w"), exclusive: flag.includes("x") };
  change(path, (root, rest) =>
    closing(root.openAt(FOLLOW, rest, how, { write: true }), (file) => {
      const start = flag.includes("a") ? file.stat().size : 0n;
      for (let done = 0; done < bytes.length; done += WRITE_BYTES) {
        file.write(new Uint8Array(bytes.subarray(done, done + WRITE_BYTES)), start + BigInt(done));
      }
    }),
  );
}

export function writeFileSync(path: Path, data: Data, options?: Options): void {
  store(path, data, options, "w");
}

export function appendFileSync(path: Path, data: Data, options?: Options): void {
  store(path, data, options, "a");
}

/** The lowest bit of `mode` is `COPYFILE_EXCL`. */
export function copyFileSync(from: Path, to: Path, mode = 0): void {
  store(to, readFileSync(from), null, mode & 1 ? "wx" : "w");
}

export function renameSync(from: Path, to: Path): void {
  change(from, (root, rest) => within(absolute(to), (newRoot, newRest) => root.renameAt(rest, newRoot, newRest)));
}

export function unlinkSync(path: Path): void {
  change(path, (root, rest) => root.unlinkFileAt(rest));
}

export function rmdirSync(path: Path): void {
  change(path, (root, rest) => root.removeDirectoryAt(rest));
}

export function mkdirSync(path: Path, options?: { recursive?: boolean }): void {
  if (options?.recursive) {
    if (existsSync(path) && statSync(path).isDirectory()) return;
    if (absolute(path) !== "/") mkdirSync(dirname(absolute(path)), options);
  }
  change(path, (root, rest) => root.createDirectoryAt(rest));
}

export function rmSync(path: Path, options?: { recursive?: boolean; force?: boolean }): void {
  if (options?.force && !existsSync(path)) return;
  if (!options?.recursive || !statSync(path).isDirectory()) return unlinkSync(path);
  for (const name of readdirSync(path)) rmSync(`${absolute(path)}/${name}`, options);
  rmdirSync(path);
}

/** Loggers write to the descriptors of stdout and stderr. No other is ever open. */
export function writeSync(descriptor: number, data: string | Uint8Array): number {
  const stream = [undefined, stdout, stderr][descriptor];
  if (!stream) throw Object.assign(new Error("EBADF: bad file descriptor"), { code: "EBADF" });
  stream.write(Buffer.from(data).toString());
  return Buffer.byteLength(data);
}

export function write(descriptor: number, data: string | Uint8Array, ...rest: unknown[]): void {
  const done = rest.pop() as (error: unknown, written?: number) => void;
  promised(writeSync)(descriptor, data).then((written) => done(null, written), done);
}

/** No path is a link. */
export const lstatSync = statSync;

export function realpathSync(path: Path): string {
  return at(path, (tree, found) => (tree.size(found), found));
}

function promised<A extends unknown[], T>(act: (...args: A) => T): (...args: A) => Promise<T> {
  return async (...args) => act(...args);
}

function withCallback<A extends unknown[]>(act: (...args: A) => Promise<unknown>): (...rest: unknown[]) => void {
  return (...rest) => {
    const done = rest.pop() as (error: unknown, result?: unknown) => void;
    act(...(rest as A)).then((result) => done(null, result), done);
  };
}

export const promises = {
  readFile: promised(readFileSync),
  readdir: promised(readdirSync),
  stat: promised(statSync),
  access: promised(accessSync),
  writeFile: promised(writeFileSync),
  appendFile: promised(appendFileSync),
  copyFile: promised(copyFileSync),
  rename: promised(renameSync),
  unlink: promised(unlinkSync),
  mkdir: promised(mkdirSync),
  rmdir: promised(rmdirSync),
  rm: promised(rmSync),
};
export const readFile = withCallback(promises.readFile);
export const readdir = withCallback(promises.readdir);
export const stat = withCallback(promises.stat);
export const writeFile = withCallback(promises.writeFile);
export const appendFile = withCallback(promises.appendFile);
export const copyFile = withCallback(promises.copyFile);
export const rename = withCallback(promises.rename);
export const unlink = withCallback(promises.unlink);
export const mkdir = withCallback(promises.mkdir);
export const rmdir = withCallback(promises.rmdir);
export const rm = withCallback(promises.rm);

const reading = { readFileSync, statSync, lstatSync, realpathSync, readdirSync, accessSync, existsSync };
const writing = { writeFileSync, appendFileSync, copyFileSync, renameSync, unlinkSync, mkdirSync, rmdirSync, rmSync, writeSync };
const withCallbacks = { readFile, readdir, stat, write, writeFile, appendFile, copyFile, rename, unlink, mkdir, rmdir, rm };
export default { ...reading, ...writing, ...withCallbacks, promises };
