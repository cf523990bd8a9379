import type { Idiom } from '../libraries/library.ts';

/** Long enough for a browser's coarse clock, and for a share of the garbage collections. */
const SAMPLE_MS = 2;

/** Times one idiom in batches of calls, and learns how many calls fill a batch. */
export class Stopwatch {
  readonly #idiom: Idiom;
  #calls = 1;
  #batchMs = Infinity;

  constructor(idiom: Idiom) {
    this.#idiom = idiom;
  }

  /** Runs for about `durationMs`, and returns each batch's microseconds a call. */
  async sample(durationMs: number): Promise<number[]> {
    // Another process has had the caches since the last slice. Long calls hardly notice.
    if (this.#batchMs < durationMs) await this.#idiom.run();
    const samples: number[] = [];
    const end = performance.now() + durationMs;
    do {
      this.#batchMs = await this.#batch();
      if (this.#batchMs < SAMPLE_MS / 2) this.#calls *= 2;
      else samples.push((1000 * this.#batchMs) / this.#calls);
    } while (samples.length === 0 || performance.now() < end);
    return samples;
  }

  async #batch(): Promise<number> {
    const { run } = this.#idiom;
    const start = performance.now();
    for (let left = this.#calls; left > 0; left--) {
      const pending = run();
      if (pending) await pending;
    }
    return performance.now() - start;
  }
}
