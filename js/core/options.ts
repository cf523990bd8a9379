/** Checks an options object's keys. Rust checks the values. */

import { describe, fault } from './running.js';

export type Options<Key extends string> = { readonly [K in Key]?: unknown };

const NONE = Object.freeze({});

/** Whether an optional argument was left out. */
export const isAbsent = (value: unknown): value is undefined | null => value === undefined || value === null;

/** Whether `value` is an object of no special kind, from any realm. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The number of letters to add, drop or change to get from one word to the other. */
function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const letter of from) {
    let left = row[0] + 1;
    row = row.map((above, at, last) => {
      if (at > 0) left = Math.min(left + 1, above + 1, last[at - 1] + (letter === to[at - 1] ? 0 : 1));
      return left;
    });
  }
  return row[to.length];
}

function unknownKey(key: string, keys: readonly string[]): Error {
  const distances = keys.map((known) => editDistance(key.slice(0, 40).toLowerCase(), known.toLowerCase()));
  const nearest = keys[distances.indexOf(Math.min(...distances))];
  const others = keys.length > 1 ? ` The options are ${keys.join(', ')}` : '';
  return fault('argument', `unknown option ${describe(key)}; did you mean '${nearest}'?${others}`);
}

/** The trailing options of a call, which has only the listed `keys`. */
export function readOptions<Key extends string>(value: unknown, keys: readonly Key[]): Options<Key> {
  if (isAbsent(value)) return NONE;
  if (!isPlainObject(value)) {
    throw fault('argument', `expected options such as { ${keys.join(', ')} }, not ${describe(value)}`);
  }
  for (const key in value) if (!keys.includes(key as Key)) throw unknownKey(key, keys);
  return value as Options<Key>;
}

/** As {@link readOptions}, but an axis or a list of axes may stand in place of the options. */
export function readAxisOptions<Key extends string>(value: unknown, keys: readonly Key[]): Options<Key> {
  return typeof value === 'number' || Array.isArray(value)
    ? ({ axis: value } as Options<Key>)
    : readOptions(value, keys);
}
