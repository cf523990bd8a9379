import { resolveObjectURL } from 'node:buffer';
import { Worker } from 'node:worker_threads';

const PRELUDE = `
  const { parentPort } = require('node:worker_threads');
  globalThis.self = globalThis;
  globalThis.postMessage = (message) => parentPort.postMessage(message);
  parentPort.on('message', (data) => self.onmessage({ data }));
`;

/** As much of a Web Worker as jax-js needs to run on threads in Node. */
class WebWorker {
  onmessage?: (event: { data: unknown }) => void;
  onerror?: (error: unknown) => void;
  #thread?: Worker;
  readonly #early: unknown[] = [];

  constructor(blobUrl: string) {
    void resolveObjectURL(blobUrl)
      ?.text()
      .then((source) => {
        this.#thread = new Worker(PRELUDE + source, { eval: true });
        this.#thread.on('message', (data) => this.onmessage?.({ data }));
        this.#thread.on('error', (error) => this.onerror?.(error));
        for (const message of this.#early) this.postMessage(message);
      });
  }

  postMessage(message: unknown): void {
    if (this.#thread) this.#thread.postMessage(message);
    else this.#early.push(message);
  }
}

export function shimWebWorker(): void {
  Object.assign(globalThis, { Worker: WebWorker });
}
