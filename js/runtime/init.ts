/** The public face of loading and threads. */

import { asyncOperation, operation } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import { describe, fault } from '../core/running.js';
import { runtime, start } from './instance.js';

declare const VERSION: string;

/** The options of {@link init}. */
export interface InitOptions {
  /** How many threads to use, the caller included. The default is the number of cores. */
  threads?: number;
  /** The most bytes that the heap may grow to. The default, and the limit, is 4 GiB. */
  maxMemory?: number;
  /** The module, if it is not beside the script: its URL (in Node also its path), its bytes, or compiled. */
  wasm?: string | URL | ArrayBuffer | ArrayBufferView | WebAssembly.Module;
}

/** What {@link info} reports. */
export interface Info {
  /** The package's version. */
  version: string;
  /** Whether the kernels use 128-bit vectors. Every build does: a host without them fails `init`. */
  simd: boolean;
  /** How many threads a large operation runs on, the caller included. */
  threads: number;
  /** Whether the heap is a shared memory. If not, its growth detaches the typed arrays that `data` has given. */
  sharedMemory: boolean;
  /** Why fewer threads run than were asked for; otherwise `undefined`. */
  reason: string | undefined;
}

let initialising: Promise<void> | undefined;
/** What `setThreads` last asked for. */
let limit: number | undefined;

function checkCount(name: string, value: unknown): asserts value is number {
  if (Number.isSafeInteger(value) && (value as number) >= 1) return;
  throw fault('argument', `${name} must be a positive integer, not ${describe(value)}`);
}

function readInitOptions(options: unknown): InitOptions {
  const { threads, maxMemory, wasm } = readOptions(options, ['threads', 'maxMemory', 'wasm']);
  if (threads !== undefined) checkCount('threads', threads);
  if (maxMemory !== undefined) checkCount('maxMemory', maxMemory);
  if (wasm === null || !['undefined', 'string', 'object'].includes(typeof wasm)) {
    throw fault('argument', `wasm must be a URL, bytes or a WebAssembly.Module, not ${describe(wasm)}`);
  }
  return { threads, maxMemory, wasm } as InitOptions;
}

async function initialise(options: InitOptions): Promise<void> {
  const { pool } = await start(options);
  await pool.started();
  // First use may have started a pool of another size.
  if (options.threads !== undefined && limit === undefined) setThreads(options.threads);
}

/**
 * Loads the module and starts the threads. A browser must await it; in Node, the first use loads the module too, and
 * the threads join when they are up. The first call's options win, and a call that failed may be tried again. If
 * threads cannot start, it still succeeds, and `reason` says why.
 *
 * @example
 * const { threads, reason } = await nd.init({ maxMemory: 2 ** 30 });
 */
export const init: (options?: InitOptions) => Promise<Info> = asyncOperation('init', async (options) => {
  const checked = readInitOptions(options);
  initialising ??= initialise(checked).catch((error) => {
    initialising = undefined;
    throw error;
  });
  await initialising;
  return info();
});

/**
 * What really runs.
 *
 * @example
 * const { threads, reason } = nd.info();
 */
export const info: () => Info = operation('info', (): Info => {
  const { loaded, pool } = runtime();
  pool.start();
  pool.poll();
  const threads = Math.min(pool.size, loaded.exports.pool_threads());
  return { version: VERSION, simd: true, threads, sharedMemory: loaded.shared, reason: shortfall(threads) };
});

function shortfall(threads: number): string | undefined {
  const { size, reason } = runtime().pool;
  if (threads < Math.min(size, limit ?? size)) return 'a worker has failed';
  if (limit === undefined) return reason;
  return threads < limit ? (reason ?? `the pool's size is ${size}`) : undefined;
}

/**
 * Uses at most `count` threads of the pool from now on, the caller included. No result depends on it.
 *
 * @example
 * nd.setThreads(1);
 */
export const setThreads: (count: number) => void = operation('setThreads', (count) => {
  checkCount('the count', count);
  runtime().loaded.exports.pool_limit(Math.min(count, 2 ** 31 - 1));
  limit = count;
});
