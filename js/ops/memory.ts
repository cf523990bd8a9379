/** Scopes, and the state of the heap. */

import { operation } from '../core/operation.js';
import { isPlainObject } from '../core/options.js';
import { describe, fault, outside } from '../core/running.js';
import { descriptorOf, lenders } from '../ndarray.js';
import { type MemoryUse, memoryUse } from '../runtime/heap.js';
import { Scope } from '../runtime/scope.js';

export type { MemoryUse };

/** What a container holds. A getter is not called, as that could make or dispose arrays. */
function contents(value: object): Iterable<unknown> {
  if (value instanceof Map) return [...value.keys(), ...value.values()];
  if (value instanceof Set) return value;
  if (Array.isArray(value)) return Object.values(value);
  if (!isPlainObject(value)) return [];
  return Reflect.ownKeys(value).map((key) => Object.getOwnPropertyDescriptor(value, key)?.value);
}

function passOnAll(result: unknown, scope: Scope): void {
  // A set visits what is added meanwhile, and nothing twice.
  const found = new Set([result]);
  for (const value of found) {
    if (typeof value !== 'object' || value === null) continue;
    const descriptor = descriptorOf(lenders.get(value) ?? value);
    if (descriptor) scope.passOn(descriptor);
    else for (const item of contents(value)) if (typeof item === 'object') found.add(item);
  }
}

const refusePromise = (): Error => fault('argument', 'the function must not be asynchronous: it returns a promise');

/**
 * Runs `fn`, and disposes every array that it has made, also if it throws. Arrays that it returns (also inside
 * lists, plain objects, Maps and Sets, or through their `data`) pass to the enclosing scope, and those marked with
 * `keep()` escape every scope.
 *
 * @example
 * const y = nd.scope(() => nd.arange(3).add(1).square());
 * y.tolist(); // [1, 4, 9]
 */
export const scope: <Result>(fn: () => Result) => Result = operation('scope', (fn) => {
  if (typeof fn !== 'function') throw fault('argument', `expected a function, not ${describe(fn)}`);
  if (Object.prototype.toString.call(fn) === '[object AsyncFunction]') throw refusePromise();
  const opened = new Scope();
  try {
    const result = outside(() => fn());
    if (typeof result?.then === 'function') {
      // It is likely to fail on its disposed arrays, and this error says why already.
      if (result instanceof Promise) result.catch(() => {});
      throw refusePromise();
    }
    const descriptor = descriptorOf(result);
    if (descriptor) opened.passOn(descriptor);
    else if (typeof result === 'object') passOnAll(result, opened);
    return result;
  } finally {
    opened.close();
  }
});

/**
 * How much memory is in use.
 *
 * @example
 * const { buffers, liveBytes, heapBytes, spilledBytes } = nd.memory();
 */
export const memory: () => MemoryUse = operation('memory', memoryUse);
