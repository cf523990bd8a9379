/** The whole jobs with no library. */
import type { Input, Operation } from '../cases/case.ts';
import { frameLoop, kmeansLoop, searchLoop } from '../cases/job-loops.ts';
import { type Library, lookUp, type Numbers } from './library.ts';

const loops: Partial<Record<Operation, (inputs: Input[]) => Numbers>> = {
  frame: ([frame]) => frameLoop(frame, Float32Array),
  search: ([embeddings, query]) => searchLoop(embeddings, query),
  kmeans: ([points]) => kmeansLoop(points),
};

export async function start(): Promise<Library> {
  return {
    threads: 1,
    prepare({ spec }, inputs) {
      const loop = lookUp(loops, spec);
      const idiom = { run: () => void loop(inputs), result: () => loop(inputs) };
      return { idioms: [idiom], release() {} };
    },
  };
}
