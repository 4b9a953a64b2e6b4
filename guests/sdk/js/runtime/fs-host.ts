/** The system calls under jco's `node:fs`, which takes care of Node's overloads, promises and streams. */

import { Buffer } from "node:buffer";
import { dirname, join, resolve } from "node:path";
import { type OpenFile, refuse, type Tree, treeOf } from "./file-trees.ts";
import { payload } from "./places.ts";
import process from "./process.ts";

type Path = { tag: "text" | "file-url"; val: string } | { tag: "bytes"; val: Uint8Array };
type File = { tag: "path"; val: Path } | { tag: "descriptor"; val: number };
type Flags = { val: string | number };
type Options = Partial<Record<"recursive" | "force" | "errorOnExist" | "withFileTypes" | "bigint" | "throwIfNoEntry", boolean>> & { flag?: string };

/** Node's code, number and words for each of WASI's errors. */
const ERRORS: Record<string, [string, number, string]> = {
  access: ["EACCES", 13, "permission denied"],
  "bad-descriptor": ["EBADF", 9, "bad file descriptor"],
  busy: ["EBUSY", 16, "resource busy or locked"],
  "cross-device": ["EXDEV", 18, "cross-device link not permitted"],
  exist: ["EEXIST", 17, "file already exists"],
  "insufficient-space": ["ENOSPC", 28, "no space left on device"],
  invalid: ["EINVAL", 22, "invalid argument"],
  "is-directory": ["EISDIR", 21, "illegal operation on a directory"],
  "name-too-long": ["ENAMETOOLONG", 36, "name too long"],
  "no-entry": ["ENOENT", 2, "no such file or directory"],
  "not-directory": ["ENOTDIR", 20, "not a directory"],
  "not-empty": ["ENOTEMPTY", 39, "directory not empty"],
  "read-only": ["EROFS", 30, "read-only file system"],
  unsupported: ["ENOSYS", 38, "function not implemented"],
};
/** The flags of `open` that each letter stands for, as Linux numbers them. */
const [O_WRITE, O_CREAT, O_EXCL, O_TRUNC, O_APPEND] = [3, 64, 128, 512, 1024];
const LETTERS: Record<string, number> = { "+": 2, w: 1 | O_CREAT | O_TRUNC, a: 1 | O_CREAT | O_APPEND, x: O_EXCL };
/** When the sandbox's clock starts, which is also the time of each file. */
const TIME_MS = Date.UTC(2025, 0);
const READ_BYTES = 1 << 18;

const opened = new Map<number, { file: OpenFile; offset: number; flags: number }>();
let lastDescriptor = 2;

const asPath = (val: string): Path => ({ tag: "text", val });

function textOf(path: Path): string {
  if (path.tag === "bytes") return Buffer.from(path.val).toString();
  return path.tag === "text" ? path.val : decodeURIComponent(new URL(path.val).pathname);
}

/** Gives a failure the shape from which jco makes Node's error. */
function call<T>(syscall: string, [path, dest]: string[], act: () => T): T {
  try {
    return act();
  } catch (error) {
    const [code, number, words] = ERRORS[payload<string>(error)] ?? ERRORS.access;
    const message = `${code}: ${words}, ${syscall}${path === undefined ? "" : ` '${path}'`}${dest === undefined ? "" : ` -> '${dest}'`}`;
    throw { name: "Error", message, code, errno: { tag: "number", val: -number }, syscall, path, dest };
  }
}

function at<T>(syscall: string, given: Path, act: (tree: Tree, path: string) => T): T {
  const [text, path] = [textOf(given), resolve(textOf(given))];
  return call(syscall, [text], () => (text === "" ? refuse("no-entry") : act(treeOf(path), path)));
}

function on<T>(syscall: string, descriptor: number, act: (open: NonNullable<ReturnType<typeof opened.get>>) => T): T {
  return call(syscall, [], () => act(opened.get(descriptor) ?? refuse("bad-descriptor")));
}

function using<T>(file: File, flag: string, act: (descriptor: number) => T): T {
  if (file.tag === "descriptor") return act(file.val);
  const descriptor = open(file.val, { val: flag });
  try {
    return act(descriptor);
  } finally {
    close(descriptor);
  }
}

export function open(given: Path, { val }: Flags): number {
  const flags = typeof val === "number" ? val : [...val].reduce((all, letter) => all | (LETTERS[letter] ?? 0), 0);
  const has = (flag: number): boolean => (flags & flag) !== 0;
  const how = { write: has(O_WRITE | O_CREAT), create: has(O_CREAT), truncate: has(O_TRUNC), exclusive: has(O_EXCL) };
  const file = at("open", given, (tree, path) => tree.open(path, how));
  opened.set(++lastDescriptor, { file, offset: 0, flags });
  return lastDescriptor;
}

export function close(descriptor: number): void {
  on("close", descriptor, ({ file }) => (opened.delete(descriptor), file.close()));
}

export function read(descriptor: number, length: number, position?: bigint): { bytesRead: number; data: Uint8Array } {
  return on("read", descriptor, (it) => {
    const [start, chunks] = [Number(position ?? it.offset), [] as Uint8Array[]];
    let bytesRead = 0;
    for (let chunk; bytesRead < length && (chunk = it.file.read(Math.min(length - bytesRead, READ_BYTES), start + bytesRead)).length > 0; ) {
      chunks.push(new Uint8Array(chunk));
      bytesRead += chunk.length;
    }
    if (position === undefined) it.offset += bytesRead;
    return { bytesRead, data: Buffer.concat(chunks) };
  });
}

export function write(descriptor: number, bytes: Uint8Array, position?: bigint): number {
  // Loggers write to the descriptors of stdout and stderr.
  const stream = [undefined, process.stdout, process.stderr][descriptor];
  if (stream) return (stream.write(Buffer.from(bytes).toString()), bytes.length);
  return on("write", descriptor, (it) => {
    if (!(it.flags & O_WRITE)) refuse("bad-descriptor");
    const start = it.flags & O_APPEND ? (it.file.size() ?? 0) : Number(position ?? it.offset);
    it.file.write(bytes, start);
    if (position === undefined) it.offset = start + bytes.length;
    return bytes.length;
  });
}

export function readv(descriptor: number, lengths: number[], position?: bigint): object {
  const { bytesRead, data } = read(descriptor, lengths.reduce((sum, it) => sum + it, 0), position);
  let end = 0;
  return { bytesRead, buffers: lengths.map((length) => data.subarray(end, (end += length))) };
}

export const writev = (descriptor: number, buffers: Uint8Array[], position?: bigint): number => write(descriptor, Buffer.concat(buffers), position);
export const readFile = (file: File, { flag = "r" }: Options): Uint8Array => using(file, flag, (it) => read(it, Infinity).data);
export const writeFile = (file: File, bytes: Uint8Array, { flag = "w" }: Options): void => void using(file, flag, (it) => write(it, bytes));
export const appendFile = (file: File, bytes: Uint8Array, { flag = "a" }: Options): void => writeFile(file, bytes, { flag });
export const ftruncate = (descriptor: number, size: number): void => on("ftruncate", descriptor, ({ file }) => file.resize(size));
export const truncate = (val: Path, size: number): void => using({ tag: "path", val }, "r+", (it) => ftruncate(it, size));

/** The lowest bit of `mode` is `COPYFILE_EXCL`. */
export function copyFile(from: Path, to: Path, mode: number): void {
  writeFile({ tag: "path", val: to }, readFile({ tag: "path", val: from }, {}), { flag: mode & 1 ? "wx" : "w" });
}

function statsOf(size: number | undefined, { bigint }: Options): object {
  const times = { atimeMs: TIME_MS, mtimeMs: TIME_MS, ctimeMs: TIME_MS, birthtimeMs: TIME_MS };
  const mode = size === undefined ? 0o40755 : 0o100644;
  const numbers = { ...times, mode, size: size ?? 0, dev: 0, ino: 0, nlink: 1, uid: 1000, gid: 1000, rdev: 0, blksize: 4096, blocks: 0 };
  const fields = Object.entries(numbers).map(([name, val]) => [name, bigint ? { tag: "bigint", val: BigInt(val) } : { tag: "number", val }]);
  return { ...Object.fromEntries(fields), fileType: size === undefined ? "directory" : "file" };
}

const sizeOf = (syscall: string, given: Path): number | undefined => at(syscall, given, (tree, path) => tree.size(path));

function kindOf(given: Path): "file" | "directory" | undefined {
  try {
    return sizeOf("stat", given) === undefined ? "directory" : "file";
  } catch {
    return undefined;
  }
}

const statting = (syscall: string) => (path: Path, options: Options) =>
  options.throwIfNoEntry || exists(path) ? statsOf(sizeOf(syscall, path), options) : undefined;

// The host follows links and never shows one.
export const [stat, lstat] = [statting("stat"), statting("lstat")];
export const fstat = (descriptor: number, options: Options): object => on("fstat", descriptor, ({ file }) => statsOf(file.size(), options));
export const exists = (path: Path): boolean => kindOf(path) !== undefined;
export const access = (path: Path): void => void sizeOf("access", path);
export const realpath = (path: Path): string => (sizeOf("realpath", path), resolve(textOf(path)));
export const readlink = (given: Path): never => at("readlink", given, (tree, path) => (tree.size(path), refuse("invalid")));
export const link = (_: Path, given: Path): void => at("link", given, (tree, path) => tree.link(path));
export const chmod = (given: Path): void => at("chmod", given, (tree, path) => tree.touch(path));
export const fsync = (descriptor: number): void => (descriptor > 2 ? on("fsync", descriptor, () => {}) : undefined);
export const unlink = (given: Path): void => at("unlink", given, (tree, path) => tree.remove(path, false));
export const rmdir = (given: Path): void => at("rmdir", given, (tree, path) => tree.remove(path, true));
export const glob = (): never => call("glob", [], () => refuse("unsupported"));
export const statfs = (): never => call("statfs", [], () => refuse("unsupported"));
export { chmod as chown, chmod as lchown, chmod as lutimes, chmod as utimes, link as symlink };
export { fsync as fchmod, fsync as fchown, fsync as fdatasync, fsync as futimes };

function entriesOf(given: Path): [string, boolean][] {
  return at("scandir", given, (tree, path) => tree.list(path)).toSorted(([a], [b]) => (a < b ? -1 : 1));
}

export function readdir(given: Path, { recursive, withFileTypes }: Options): object[] {
  const [found, folders] = [[] as object[], [""]];
  for (const folder of folders) {
    const parentPath = folder ? join(textOf(given), folder) : textOf(given);
    for (const [name, isFolder] of entriesOf(asPath(parentPath))) {
      const val = { name, parentPath, fileType: isFolder ? "directory" : "file" };
      found.push(withFileTypes ? { tag: "dirent", val } : { tag: "name", val: join(folder, name) });
      if (recursive && isFolder) folders.push(join(folder, name));
    }
  }
  return found;
}

/** Gives the first folder that it made, where it makes those above too. */
export function mkdir(given: Path, { recursive }: Options): string | undefined {
  if (recursive && kindOf(given) === "directory") return undefined;
  const whole = resolve(textOf(given));
  const first = recursive ? (mkdir(asPath(dirname(whole)), { recursive }) ?? whole) : undefined;
  at("mkdir", given, (tree, path) => tree.makeFolder(path));
  return first;
}

export function mkdtemp(prefix: string): string {
  const path = prefix + crypto.randomUUID().slice(0, 6);
  return (mkdir(asPath(path), {}), path);
}

export function rename(from: Path, to: Path): void {
  const [source, target] = [resolve(textOf(from)), resolve(textOf(to))];
  // A file that moves between the project and the host must cross where the host sees it.
  if (treeOf(source) !== treeOf(target)) return (cp(from, to, { recursive: true, force: true }), rm(from, { recursive: true }));
  call("rename", [textOf(from), textOf(to)], () => treeOf(source).rename(source, target));
}

export function rm(path: Path, options: Options): void {
  const kind = kindOf(path);
  if (options.force && !kind) return;
  if (!options.recursive || kind !== "directory") return unlink(path);
  for (const [name] of entriesOf(path)) rm(asPath(join(textOf(path), name)), options);
  rmdir(path);
}

export function cp(from: Path, to: Path, options: Options): void {
  const isFolder = options.recursive && kindOf(from) === "directory";
  const entries = isFolder ? entriesOf(from) : [];
  mkdir(isFolder ? to : asPath(dirname(textOf(to))), { recursive: true });
  for (const [name] of entries) cp(asPath(join(textOf(from), name)), asPath(join(textOf(to), name)), options);
  if (!isFolder && (options.force || options.errorOnExist || !exists(to))) copyFile(from, to, options.force ? 0 : 1);
}
