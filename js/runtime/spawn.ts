/** The ways in which hosts start a worker. */

import { workerFromFile } from './assets.js';
import { builtin, messageOf } from './host.js';

/** `worker.ts`, bundled. Carried as text, it needs nothing of a bundler, and works from another origin. */
declare const WORKER_SOURCE: string;

/** What a worker needs to join the pool. */
export interface Invitation {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  stackBytes: number;
  /** The address of the channel from which it takes its rayon thread. */
  receiver: number;
  /** Counts the workers that are ready. */
  arrivals: Int32Array;
}

/** A worker's one answer: `null` when it is ready, or why it cannot be. */
export type Answer = string | null;

/** Starts one worker, which does not keep the host alive. May throw. */
export type Spawn = (invitation: Invitation, onAnswer: (answer: Answer) => void) => void;

function spawnWeb(create: () => Worker): Spawn {
  return (invitation, onAnswer) => {
    const worker = create();
    worker.onmessage = ({ data }) => onAnswer(data);
    worker.onerror = (event) => {
      event.preventDefault();
      onAnswer(event.message || 'its script was refused or is missing (a CSP must allow worker-src blob: or self)');
    };
    try {
      worker.postMessage(invitation);
    } catch (error) {
      worker.terminate();
      throw error;
    }
  };
}

let sourceUrl: string | undefined;

function workerFromSource(): Worker {
  sourceUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }));
  return new Worker(sourceUrl);
}

/** The ways that this host may have, best first. */
export function spawners(): Spawn[] {
  const threads = builtin('node:worker_threads');
  if (!threads) return (workerFromFile ? [workerFromSource, workerFromFile] : [workerFromSource]).map(spawnWeb);
  const spawnThread: Spawn = (invitation, onAnswer) => {
    // Without the parent's flags and environment, its loaders and preloads do not run again.
    const worker = new threads.Worker(WORKER_SOURCE, { eval: true, execArgv: [], env: {} });
    worker.once('message', onAnswer).on('error', (error) => onAnswer(messageOf(error)));
    worker.postMessage(invitation);
    worker.unref();
  };
  return [spawnThread];
}
