// The parts of the pinned toolchain that the build uses, so that checking types need not install it.

declare module "@bytecodealliance/componentize-js" {
  export function componentize(source: string, options: object): Promise<{ component: Uint8Array }>;
}

declare module "@bytecodealliance/preview2-shim/filesystem" {
  export const preopens: { getDirectories(): unknown[] };
  export function _addPreopen(virtualPath: string, hostPath: string): void;
}

declare module "@bytecodealliance/wizer" {
  const path: string;
  export default path;
}

declare module "*/jco/dist/engine-compat.js" {
  export function engineCompatPlugin(): object;
}

declare module "*/jco/dist/node-builtins/index.js" {
  type Injections = Record<string, string | [string, string]>;
  export function nodeBuiltinPlugin(world: object): object;
  export function nodeErrorGlobals(): Injections;
  export function nodeGlobals(options: { processModule: string }): Injections;
}

declare module "*/jco/dist/node-builtins/unenv.js" {
  export function unenvModule(specifier: string, options: object): string;
}
