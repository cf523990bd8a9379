/** One thread against all, in one process: two processes differ by more than the 5% that is looked for. */
import type { Library } from '../libraries/library.ts';
import { median } from '../report/results.ts';
import type { Stopwatch } from './stopwatch.ts';

const LEAST_PAIRS = 7;

/** How many times faster all threads are than one, for each pair of neighbouring slices. */
export async function scalingOf(
  library: Pick<Library, 'threads' | 'limitThreads'>,
  stopwatch: Stopwatch,
  { pairs, sliceMs }: { pairs: number; sliceMs: number },
): Promise<number[]> {
  const timeOn = async (threads: number): Promise<number> => {
    library.limitThreads?.(threads);
    return median(await stopwatch.sample(sliceMs));
  };
  const ratios: number[] = [];
  const end = performance.now() + 4 * pairs * sliceMs;
  // Long calls overrun their slices, so they get fewer pairs.
  while (ratios.length < pairs && (ratios.length < LEAST_PAIRS || performance.now() < end)) {
    ratios.push((await timeOn(1)) / (await timeOn(library.threads)));
  }
  return ratios;
}
