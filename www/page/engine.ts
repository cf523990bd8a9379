/** The page's end of a worker. */

import type { Answer, Progress, Request } from '../protocol.ts';
import type { Calls } from '../worker.ts';

/** What the calls that are under way reject with when their worker is ended. */
export class Stopped extends Error {}

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export class Engine {
  onProgress: (progress: Progress) => void = () => {};
  readonly #pending = new Map<number, Pending>();
  #worker: Worker | undefined;
  #lastId = 0;

  /** Starts a worker, if none runs. */
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#worker ??= this.#start();
      this.#pending.set(id, { resolve, reject });
      this.#worker.postMessage({ id, name, args } satisfies Request);
    });
  }

  /** Ends the worker, and frees all that it holds. */
  stop(cause: Error = new Stopped()): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#pending.values()) reject(cause);
    this.#pending.clear();
  }

  #start(): Worker {
    const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Answer>) => this.#receive(data);
    worker.onerror = (event) => {
      // An `ErrorEvent` comes from a timer of the visitor's code, and leaves the worker running.
      if (!(event instanceof ErrorEvent)) this.stop(new Error('The script of the worker could not be loaded.'));
    };
    return worker;
  }

  #receive(answer: Answer): void {
    const pending = this.#pending.get(answer?.id);
    if (!pending) return;
    if ('progress' in answer) {
      this.onProgress(answer.progress);
      return;
    }
    this.#pending.delete(answer.id);
    if ('error' in answer) pending.reject(new Error(answer.error));
    else pending.resolve(answer.value);
  }
}

/** What to tell the visitor of a failed call: nothing, if they stopped it. */
export const messageOf = (error: unknown): string => (error instanceof Stopped ? '' : (error as Error).message);
