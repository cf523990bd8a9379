/** What differs between a browser and a server runtime: Node, Bun or Deno. */

interface Builtins {
  'node:fs': typeof import('node:fs');
  'node:os': typeof import('node:os');
  'node:path': typeof import('node:path');
  'node:url': typeof import('node:url');
  'node:worker_threads': typeof import('node:worker_threads');
}

/** Gives a `node:` module, or nothing in a browser. No import names one, so bundlers have nothing to resolve. */
export function builtin<Id extends keyof Builtins>(id: Id): Builtins[Id] | undefined {
  return globalThis.process?.getBuiltinModule?.(id) as Builtins[Id] | undefined;
}

export const isServer: boolean = typeof globalThis.process?.getBuiltinModule === 'function';

/** Firefox copies and fills shared memory a word at a time, or less. */
export const copiesSlowly = (): boolean => /Firefox/.test(globalThis.navigator?.userAgent);

export function coreCount(): number {
  return builtin('node:os')?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1;
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return (thrown as Error | undefined)?.message || String(thrown);
}
