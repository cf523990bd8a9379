/** `npm run bench -- --model`: `examples/embeddings` beside onnxruntime-web, for agreement and for speed. */

import { type ChildProcess, fork } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { loadModel } from '../../examples/embeddings/files.ts';
import { inRoot, main, ScriptError } from '../../scripts/lib/shell.ts';
import { next } from '../driver/process-hosts.ts';
import { figure, times } from '../report/tables.ts';
import type { Answer, Request } from './contestant.ts';

const LEAST_COSINE = 0.9999;
const SLICE_MS = 300;
/** Lets the workers of the last library stop spinning. */
const PAUSE_MS = 50;
const TEXT = 'A lighthouse keeper wrote down the weather, the tides and each passing ship, every day for forty years. ';

async function cases(): Promise<Record<string, number[][]>> {
  const { tokenise } = await loadModel();
  const short = tokenise('How long do I boil an egg for?');
  const long = Array.from({ length: 8 }, (_, row) => tokenise(TEXT.repeat(8).slice(11 * row)).slice(0, 128));
  return {
    [`1 × ${short.length} tokens`]: [short],
    '3 padded sentences': [short, tokenise(TEXT), tokenise('Tea')],
    '8 × 128 tokens': long,
  };
}

function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const dot = (x: ArrayLike<number>, y: ArrayLike<number>) => Array.from(x).reduce((sum, v, i) => sum + v * y[i], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

async function start(library: string, threads: string): Promise<ChildProcess> {
  const child = fork(inRoot('bench/model/contestant.ts'), [library, threads], { serialization: 'advanced' });
  await next(child, child, 'message');
  return child;
}

interface Comparison {
  /** Milliseconds a call, least first. */
  ours: number[];
  theirs: number[];
  /** The least cosine between the two embeddings of a sentence. */
  agreement: number;
}

/** The libraries take turns. The first round warms them up. */
async function compare(children: ChildProcess[], sentences: number[][], rounds: number): Promise<Comparison> {
  const samples: number[][] = children.map(() => []);
  const embeddings: Answer['embeddings'][] = [];
  for (let round = 0; round <= rounds; round++) {
    for (const [index, child] of children.entries()) {
      await sleep(PAUSE_MS);
      child.send({ sentences, durationMs: SLICE_MS } satisfies Request);
      const answer = await next<Answer>(child, child, 'message');
      embeddings[index] = answer.embeddings;
      if (round > 0) samples[index].push(...answer.microseconds.map((time) => time / 1000));
    }
  }
  const [ours, theirs] = samples.map((all) => all.sort((a, b) => a - b));
  const agreement = Math.min(...embeddings[0].map((row, index) => cosine(row, embeddings[1][index])));
  return { ours, theirs, agreement };
}

await main(async () => {
  const { values } = parseArgs({
    options: {
      threads: { type: 'string', short: 't', default: `1,${availableParallelism()}` },
      rounds: { type: 'string', default: '7' },
    },
  });
  const [threadCounts, rounds] = [new Set(values.threads.split(',')), Number(values.rounds)];
  const isCount = (text: string) => /^[1-9]\d*$/.test(text);
  if (![...threadCounts, values.rounds].every(isCount)) throw new ScriptError('--threads and --rounds take counts.');
  const batches = await cases();
  const timing = (sorted: number[]) => `${figure(sorted[0])} (${figure(sorted[sorted.length >> 1])})`;

  console.log(`all-MiniLM-L6-v2 in float32, on ${cpus()[0]?.model.trim()} and Node ${process.versions.node}`);
  console.log('Least milliseconds a call, with the median in brackets\n');
  console.log('| Case | Threads | ndlane | onnxruntime-web | Ratio | Least cosine |\n|---|--:|--:|--:|--:|--:|');
  let agrees = true;
  for (const threads of threadCounts) {
    const children = [await start('ndlane', threads), await start('onnxruntime', threads)];
    for (const [name, sentences] of Object.entries(batches)) {
      const { ours, theirs, agreement } = await compare(children, sentences, rounds);
      const cells = [name, threads, timing(ours), timing(theirs), times(theirs[0] / ours[0]), agreement.toFixed(9)];
      console.log(`| ${cells.join(' | ')} |`);
      agrees &&= agreement >= LEAST_COSINE;
    }
    for (const child of children) child.disconnect();
  }
  if (!agrees) throw new ScriptError(`The embeddings do not agree to a cosine of ${LEAST_COSINE}.`);
});
