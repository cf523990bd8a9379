/** Times each case, in rounds in which the contestants take turns. */

import * as nd from 'ndlane';
import { findMismatch } from '../../bench/contestant/check.ts';
import { Stopwatch } from '../../bench/contestant/stopwatch.ts';
import type { Progress, Race } from '../protocol.ts';
import { CASES, type Case } from './cases.ts';

const ROUNDS = 4;
const TURN_MS = 50;
const TOLERANCE = 1e-4;

interface Contestant {
  name: string;
  threads: number;
  stopwatch: Stopwatch;
  /** In microseconds a call. */
  samples: number[];
}

function contestant(name: string, threads: number, run: () => void): Contestant {
  return { name, threads, stopwatch: new Stopwatch({ run: () => void run() }), samples: [] };
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

async function race({ title, detail, shapes, ndlane, loop }: Case, threadCounts: number[]): Promise<Race> {
  const rng = nd.random.defaultRng(1);
  const arrays = shapes.map((shape) => rng.uniform(-1, 1, shape, { dtype: 'float32' }));
  const inputs = arrays.map((array) => array.toTypedArray());
  const result = nd.scope(() =>
    ndlane(...arrays)
      .astype('float32')
      .toTypedArray(),
  );
  const out = new Float32Array(result.length);
  loop(out, ...inputs);
  const mismatch = findMismatch(result, new Float64Array(out), TOLERANCE);
  if (mismatch) throw new Error(`${title}: ndlane and the loop disagree: ${mismatch}`);

  const inNdlane = (): void => nd.scope(() => void ndlane(...arrays));
  const contestants = [
    contestant('Plain JavaScript', 1, () => loop(out, ...inputs)),
    ...threadCounts.map((count) => contestant(`ndlane, ${count} thread${count > 1 ? 's' : ''}`, count, inNdlane)),
  ];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { threads, stopwatch, samples } of contestants) {
      nd.setThreads(threads);
      const micros = await stopwatch.sample(TURN_MS);
      // The first round lets the compilers finish.
      if (round > 0) samples.push(...micros);
    }
  }
  for (const array of arrays) array.dispose();
  return {
    title,
    detail,
    times: contestants.map(({ name, samples }) => ({ contestant: name, ms: median(samples) / 1000 })),
  };
}

export async function runBenchmark(report: (progress: Progress) => void): Promise<void> {
  const threadCounts = [...new Set([1, nd.info().threads])];
  for (const [index, spec] of CASES.entries()) {
    const label = `${spec.title}, ${index + 1} of ${CASES.length}`;
    report({ label, done: index / CASES.length });
    report({ label, done: (index + 1) / CASES.length, race: await race(spec, threadCounts) });
  }
}
