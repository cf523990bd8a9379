/** Runs ndlane away from the page, which stays responsive and can stop any code by ending this worker. */

import * as nd from 'ndlane';
import { runBenchmark } from './engine/benchmark.ts';
import { runDigits } from './engine/digits.ts';
import { show } from './engine/evaluate.ts';
import * as workspace from './engine/workspace.ts';
import type { Answer, Progress, Request, Source } from './protocol.ts';

let currentId = 0;
const answer = (message: Answer): void => postMessage(message);
const report = (progress: Progress): void => answer({ id: currentId, progress });

const calls = {
  ...workspace,
  info: nd.info,
  open: (source: Source) => workspace.open(source, report),
  benchmark: () => runBenchmark(report),
  digits: () => runDigits(report),
};

export type Calls = typeof calls;

function explain(thrown: unknown): string {
  if (!(thrown instanceof Error)) return `Thrown: ${show(thrown)}`;
  return thrown instanceof nd.NdError || thrown.name === 'Error' ? thrown.message : `${thrown.name}: ${thrown.message}`;
}

async function serve({ id, name, args }: Request): Promise<void> {
  currentId = id;
  try {
    await nd.init();
    const call = calls[name as keyof Calls] as (...args: unknown[]) => unknown;
    answer({ id, value: await call(...args) });
  } catch (thrown) {
    answer({ id, error: explain(thrown) });
  }
}

// One request at a time, so that none sees a file that is half read.
let queue = Promise.resolve();
self.onmessage = ({ data }: MessageEvent<Request>) => {
  queue = queue.then(() => serve(data));
};
