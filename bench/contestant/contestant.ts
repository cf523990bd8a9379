/** The side of the benchmark that lives with one library, in a process or a browser of its own. */
import { ARRAY_TYPES } from '../cases/case.ts';
import { type Library, type Prepared, Unsupported } from '../libraries/library.ts';
import { findMismatch } from './check.ts';
import type { Reply, Request, Requests } from './protocol.ts';
import { scalingOf } from './scaling.ts';
import { Stopwatch } from './stopwatch.ts';

const ADAPTERS: Record<string, () => Promise<{ start(threads: number): Promise<Library> }>> = {
  ndlane: () => import('../libraries/ndlane.ts'),
  'numpy-ts': () => import('../libraries/numpy-ts.ts'),
  tfjs: () => import('../libraries/tfjs.ts'),
  'jax-js': () => import('../libraries/jax.ts'),
  onnxruntime: () => import('../libraries/onnxruntime.ts'),
  scijs: () => import('../libraries/scijs.ts'),
  loop: () => import('../libraries/loop.ts'),
  copy: () => import('../libraries/copy.ts'),
};

/** Returns the function that answers the driver. */
export function contestant(readFile: (file: string) => Promise<ArrayBuffer>): (request: Request) => Promise<Reply> {
  let library: Library;
  let prepared: Prepared | undefined;
  let fastest: Stopwatch;

  const requests: Requests = {
    async start({ library: name, threads }) {
      library = await (await ADAPTERS[name]()).start(threads);
      return { threads: library.threads };
    },

    async prepare({ task, warmMs }) {
      const { shapes, dtype } = task.spec;
      const buffers = await Promise.all(task.inputFiles.map(readFile));
      const inputs = shapes.map((shape, i) => ({
        shape,
        dtype,
        values: new ARRAY_TYPES[dtype](buffers[i]),
      }));
      try {
        prepared = await library.prepare(task, inputs);
      } catch (error) {
        if (error instanceof Unsupported) return { status: 'missing', note: error.message };
        throw error;
      }
      const expected = new Float64Array(await readFile(task.expectedFile));
      let least = Infinity;
      let mismatch: string | undefined;
      for (const idiom of prepared.idioms) {
        mismatch = idiom.result && findMismatch(await idiom.result(), expected, task.tolerance);
        if (mismatch) continue;
        const stopwatch = new Stopwatch(idiom);
        const time = Math.min(...(await stopwatch.sample(warmMs)));
        if (time < least) [least, fastest] = [time, stopwatch];
      }
      return least < Infinity ? { status: 'ready' } : { status: 'wrong', note: mismatch ?? '' };
    },

    time: ({ sliceMs }) => fastest.sample(sliceMs),

    scale: (pace) => scalingOf(library, fastest, pace),

    async release() {
      await prepared?.release();
      prepared = undefined;
      return null;
    },
  };

  return async ({ method, options }) => {
    try {
      return { value: await requests[method](options as never) };
    } catch (error) {
      return { error: error instanceof Error ? error.message : String(error) };
    }
  };
}
