/** The one instance of the module, and its pool. */

import type { InitOutput } from '#threaded';
import { fault } from '../core/running.js';
import { copiesSlowly, coreCount, isServer } from './host.js';
import { HEAP_LIMIT, type Loaded, Loader, type WasmSource } from './load.js';
import { Pool } from './pool.js';

export interface Core {
  /** The raw exports. An address above 2 GiB comes back negative. */
  readonly exports: InitOutput;
  readonly memory: WebAssembly.Memory;
  /** The most bytes that `memory` can grow to. */
  readonly maxMemory: number;
}

export interface Runtime {
  readonly loaded: Loaded;
  readonly pool: Pool;
}

export interface Settings {
  threads?: number;
  maxMemory?: number;
  wasm?: WasmSource;
}

let current: Runtime | undefined;
let downloading = false;
/** Set once the pool's start is over, after which `core` has nothing to check. */
let settled: Core | undefined;

/** The instance. Call it for each operation, as that is when a pool that has come up joins. */
export function core(): Core {
  return settled ?? unsettledCore();
}

function unsettledCore(): Core {
  const { loaded, pool } = runtime();
  if (pool.poll()) settled = loaded;
  return loaded;
}

/** The instance and its pool, which a server runtime loads at first use. */
export function runtime(): Runtime {
  if (current) return current;
  const loader = isServer && !downloading ? new Loader(undefined, HEAP_LIMIT) : undefined;
  if (!loader?.isImmediate) throw fault('init', 'the module is not loaded yet: `await nd.init()` first');
  return adopt(loader.loadNow(), coreCount());
}

/** Loads the instance, unless first use has done so. No second call may come while one is under way. */
export async function start({ threads = coreCount(), maxMemory = HEAP_LIMIT, wasm }: Settings): Promise<Runtime> {
  if (current) return current;
  const loader = new Loader(wasm, Math.min(maxMemory, HEAP_LIMIT));
  if (loader.isImmediate) return adopt(loader.loadNow(), threads);
  downloading = true;
  try {
    return adopt(await loader.load(), threads);
  } finally {
    downloading = false;
  }
}

function adopt(loaded: Loaded, threads: number): Runtime {
  if (loaded.shared && copiesSlowly()) loaded.exports.buffer_spare_host();
  current = { loaded, pool: new Pool(loaded, threads) };
  return current;
}
