/** Starts wasm-bindgen-rayon's pool. Whatever goes wrong leaves one thread and a reason. */

import { initThreadPool, type wbg_rayon_PoolBuilder as PoolBuilder } from '#threaded';
import { isServer, messageOf } from './host.js';
import type { Loaded } from './load.js';
import { type Invitation, type Spawn, spawners } from './spawn.js';

/** As in `src/parallel/mod.rs`. */
const MAX_THREADS = 64;
const STACK_BYTES = 2 ** 20;
/** The workers' stacks lie in the heap, and may take this much of it. */
const STACK_SHARE = 1 / 8;
/** How long `init` waits for the workers. They may still join later. */
const PATIENCE_MS = 5000;
/** A program whose heap has grown by less than this, in fewer calls than that, has had no use for threads. */
const SMALL_PROGRAM = { bytes: 2 ** 19, calls: 200 };

/** Why no worker can run here, if that is known without trying. */
function obstacle({ shared }: Loaded): string | undefined {
  if (!shared) return 'the memory is not shared';
  if (isServer) return undefined;
  if (globalThis.crossOriginIsolated === false) {
    return (
      'the page is not cross-origin isolated: serve it over HTTPS or from localhost, with the headers ' +
      'Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp'
    );
  }
  if (typeof SharedArrayBuffer !== 'function') return 'this host has no SharedArrayBuffer';
  return typeof Worker === 'function' ? undefined : 'this host has no workers';
}

/** How many of the `threads` asked for the pool can have, and why if fewer. */
function allowance(loaded: Loaded, threads: number): { threads: number; reason?: string } {
  const reason = threads > 1 && obstacle(loaded);
  if (reason) return { threads: 1, reason };
  const affordable = 1 + Math.floor((loaded.maxMemory * STACK_SHARE) / STACK_BYTES);
  if (threads <= Math.min(affordable, MAX_THREADS)) return { threads };
  if (affordable < MAX_THREADS) return { threads: affordable, reason: 'maxMemory leaves no room for more stacks' };
  return { threads: MAX_THREADS, reason: `the pool has at most ${MAX_THREADS} threads` };
}

export class Pool {
  /** How many threads were started, the caller included. */
  size = 1;
  /** Why that is fewer than were asked for. */
  reason: string | undefined;
  readonly #loaded: Loaded;
  readonly #allowed: ReturnType<typeof allowance>;
  /** Present until the workers are sent for: the heap's size and the calls left at which that happens. */
  #dormant: { heapBytes: number; calls: number } | undefined;
  /** Kept for good, as the workers read a channel inside it. */
  readonly #builder: PoolBuilder | undefined;
  /** Present while the workers are on their way. */
  #invitation: Invitation | undefined;
  #onSettled: (() => void) | undefined;

  /** Each worker costs the caller milliseconds to start, so they wait for a sign of use, or an idle moment. */
  constructor(loaded: Loaded, threads: number) {
    this.#loaded = loaded;
    this.#allowed = allowance(loaded, threads);
    if (this.#allowed.threads === 1) {
      this.reason = this.#allowed.reason;
      return;
    }
    this.reason = 'the workers are still starting';
    // The build makes this return the builder: see `scripts/lib/bundle.ts`.
    this.#builder = initThreadPool(this.#allowed.threads - 1) as unknown as PoolBuilder;
    const { module, memory } = loaded;
    const arrivals = new Int32Array(new SharedArrayBuffer(4));
    this.#invitation = { module, memory, stackBytes: STACK_BYTES, receiver: this.#builder.receiver(), arrivals };
    this.#dormant = { heapBytes: memory.buffer.byteLength + SMALL_PROGRAM.bytes, calls: SMALL_PROGRAM.calls };
    setTimeout(() => this.start()).unref?.();
  }

  /** Starts the workers, unless that has been done. */
  start(): void {
    if (!this.#dormant || !this.#invitation) return;
    this.#dormant = undefined;
    this.#loaded.exports.pool_expect(this.#allowed.threads - 1);
    this.#invite(this.#invitation, spawners());
  }

  /**
   * Opens the pool if all its workers are ready, and tells whether the start is over. It needs no turn of the
   * event loop, so the pool also joins a program that never yields.
   */
  poll(): boolean {
    if (!this.#invitation) return true;
    const dormant = this.#dormant;
    if (dormant && (--dormant.calls === 0 || this.#loaded.memory.buffer.byteLength > dormant.heapBytes)) this.start();
    const workers = this.#allowed.threads - 1;
    if (Atomics.load(this.#invitation.arrivals, 0) < workers) return false;
    try {
      this.#builder?.build();
      this.#loaded.exports.pool_open();
      this.size = workers + 1;
      this.#settle(this.#allowed.reason);
    } catch (error) {
      this.#settle(`the pool could not be built: ${messageOf(error)}`);
    }
    return true;
  }

  /** Waits until the start is over, or has taken too long. For one caller only. */
  async started(): Promise<void> {
    this.start();
    if (this.poll()) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(() => {
        if (!this.poll()) this.reason = `the workers have not started within ${PATIENCE_MS / 1000} s`;
        resolve();
      }, PATIENCE_MS);
      this.#onSettled = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #invite(invitation: Invitation, [spawn, ...otherWays]: Spawn[]): void {
    let failed = false;
    // No worker is terminated once it has the memory: it might hold the allocator's lock.
    const fail = (cause: string): void => {
      if (failed || !this.#invitation) return;
      failed = true;
      if (otherWays.length > 0 && Atomics.load(invitation.arrivals, 0) === 0) this.#invite(invitation, otherWays);
      else this.#settle(`a worker could not start: ${cause}`);
    };
    try {
      for (let thread = 1; thread < this.#allowed.threads; thread++) {
        spawn(invitation, (answer) => (answer === null ? this.poll() : fail(answer)));
      }
    } catch (error) {
      fail(messageOf(error));
    }
  }

  #settle(reason: string | undefined): void {
    this.#invitation = undefined;
    if (this.size === 1) this.#loaded.exports.pool_expect(0);
    this.reason = reason;
    this.#onSettled?.();
  }
}
