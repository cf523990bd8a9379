/** The public operation that is under way, which gives every error its name. */

import { type ErrorCode, NdError } from '../errors.js';

interface Disposable {
  dispose(): void;
}

/** The name of the outermost operation. */
let running: string | undefined;
const temporaries: Disposable[] = [];

/** An error of the running operation. */
export function fault(code: ErrorCode, cause: string, options?: ErrorOptions): NdError {
  return new NdError(code, `${running ?? 'ndlane'}: ${cause}`, options);
}

/** Has `array` disposed when the running operation ends. */
export function temporary<T extends Disposable>(array: T): T {
  temporaries.push(array);
  return array;
}

/** Starts the operation `name`. Pass the result, and the {@link mark} from before, to {@link leave}. */
export function enter(name: string): string | undefined {
  const outer = running;
  running ??= name;
  return outer;
}

export const mark = (): number => temporaries.length;

export function leave(outer: string | undefined, depth: number): void {
  running = outer;
  while (temporaries.length > depth) temporaries.pop()?.dispose();
}

/** Runs `body` as the operation `name`. An asynchronous operation does so for each of its synchronous stretches. */
export function during<T>(name: string, body: () => T): T {
  const depth = mark();
  const outer = enter(name);
  try {
    return body();
  } finally {
    leave(outer, depth);
  }
}

/** Runs a user's callback, whose own calls to ndlane keep their names. */
export function outside<T>(callback: () => T): T {
  const outer = running;
  running = undefined;
  try {
    return callback();
  } finally {
    running = outer;
  }
}

/** A short account of any value, for an error. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === 'string') return `'${value.length > 40 ? `${value.slice(0, 40)}…` : value}'`;
  if (typeof value === 'bigint') return `${value}n`.slice(0, 60);
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (!Array.isArray(value)) {
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    return `${/^(NDArray|[AEIO])/.test(tag) ? 'an' : 'a'} ${tag === 'Object' ? 'object' : tag}`;
  }
  const shown = Array.from({ length: depth > 1 ? 0 : Math.min(value.length, 8) }, (_, i) =>
    describe(value[i], depth + 1),
  );
  return `[${[...shown, ...(value.length > shown.length ? ['…'] : [])].join(', ')}]`;
}
