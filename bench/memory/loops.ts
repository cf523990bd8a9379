/** Loops that forget their arrays, and others to compare them with. Each runs in a process or a browser of its own. */

import * as nd from 'ndlane';

const MB = 2 ** 20;

export interface Outcome {
  /** The time of one round. */
  microseconds: number;
  note: string;
}

function timed(rounds: number, round: (number: number) => void): number {
  const start = performance.now();
  for (let number = 0; number < rounds; number++) round(number);
  return (1000 * (performance.now() - start)) / rounds;
}

function check(actual: unknown, expected: number): void {
  if (actual !== expected) throw new Error(`a result is ${actual}, not ${expected}`);
}

function heapNote(): string {
  const { heapBytes, spilledBytes } = nd.memory();
  return `heap ${Math.round(heapBytes / MB)} MiB, ${Math.round(spilledBytes / MB)} MiB spilled`;
}

/** Makes `rounds` results of `length` and hands each to `finish`, but for a few whose views are kept and checked. */
async function results(rounds: number, length: number, finish: (result: nd.NDArray) => void): Promise<Outcome> {
  await nd.init();
  const source = nd.ones([length], { dtype: 'float32' });
  const kept: [nd.NDArray, number][] = [[source.flip(), 1]];
  const microseconds = timed(rounds, (number) => {
    const result = source.add(number);
    check(result.get(length - 1), number + 1);
    if (number % (rounds / 4) === 0) kept.push([result.flip(), number + 1]);
    finish(result);
  });
  for (const [view, value] of kept) for (const extreme of [view.min(), view.max()]) check(extreme, value);
  return { microseconds, note: heapNote() };
}

async function resultsOfNumpyTs(rounds: number, length: number): Promise<Outcome> {
  const np = await import('numpy-ts');
  const source = np.ones([length], 'float32');
  const round = (number: number) => check(np.add(source, number).data[length - 1], number + 1);
  return { microseconds: timed(rounds, round), note: '' };
}

async function workingSet(): Promise<Outcome> {
  await nd.init();
  const arrays = Array.from({ length: 500 }, (_, number) => nd.full([MB], number, { dtype: 'float32' }));
  const passes = Array.from({ length: 5 }, () => timed(arrays.length, (number) => arrays[number].addi(1)));
  for (const [number, array] of arrays.entries()) check(array.get(-1), number + passes.length);
  return {
    microseconds: passes[passes.length - 1],
    note: `passes of ${passes.map(Math.round).join(', ')} µs; ${heapNote()}`,
  };
}

export const LOOPS: Record<string, () => Promise<Outcome>> = {
  '20,000 × 4 MB, forgotten': () => results(20_000, MB, () => {}),
  '20,000 × 4 MB, forgotten, in numpy-ts': () => resultsOfNumpyTs(20_000, MB),
  '20,000 × 4 MB, disposed': () => results(20_000, MB, (result) => result.dispose()),
  '10M × 16 elements, forgotten': () => results(10_000_000, 16, () => {}),
  '10M × 16 elements, disposed': () => results(10_000_000, 16, (result) => result.dispose()),
  '500 × 4 MB live, round-robin': workingSet,
};
