/** One library at one thread count, in a process of its own. It embeds the sentences that it is sent. */

import { readFile } from 'node:fs/promises';
import { cached, loadModel } from '../../examples/embeddings/files.ts';
import { embed } from '../../examples/embeddings/model.ts';
import { PACKAGE_URL } from '../driver/bundle.ts';

export interface Request {
  sentences: number[][];
  durationMs: number;
}

export interface Answer {
  /** A row for each sentence. */
  embeddings: ArrayLike<number>[];
  microseconds: number[];
}

type Embed = (sentences: number[][]) => Promise<ArrayLike<number>[]>;

async function ndlane(threads: number): Promise<Embed> {
  const { init } = await import(PACKAGE_URL);
  const info = await init({ threads });
  if (info.threads !== threads) throw new Error(`ndlane runs on ${info.threads} of ${threads} threads`);
  const { weights } = await loadModel();
  return async (sentences) => {
    const embeddings = embed(weights, sentences);
    const rows = embeddings.tolist() as number[][];
    embeddings.dispose();
    return rows;
  };
}

/** With every optimisation of the graph, and its weights packed as it loads. The model leaves the pooling to us. */
async function onnxruntime(threads: number): Promise<Embed> {
  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = threads;
  const model = await readFile(await cached('Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx'));
  const session = await ort.InferenceSession.create(model, { graphOptimizationLevel: 'all' });
  return async (sentences) => {
    const length = Math.max(...sentences.map((tokens) => tokens.length));
    const padded = (value: (token: number) => number) => {
      const values = new BigInt64Array(sentences.length * length);
      for (const [row, tokens] of sentences.entries()) values.set(tokens.map(value).map(BigInt), row * length);
      return new ort.Tensor(values, [sentences.length, length]);
    };
    const inputs = { input_ids: padded((id) => id), attention_mask: padded(() => 1), token_type_ids: padded(() => 0) };
    const { data, dims } = (await session.run(inputs)).last_hidden_state;
    const [states, width] = [data as Float32Array, dims[2]];
    return sentences.map((tokens, row) => {
      const sums = new Float64Array(width);
      for (let token = row * length; token < row * length + tokens.length; token++) {
        for (let column = 0; column < width; column++) sums[column] += states[token * width + column];
      }
      return sums;
    });
  };
}

const [library, threads] = process.argv.slice(2);
const run = await (library === 'ndlane' ? ndlane : onnxruntime)(Number(threads));

process.on('message', async ({ sentences, durationMs }: Request) => {
  let embeddings: Answer['embeddings'] = [];
  const microseconds: number[] = [];
  const end = performance.now() + durationMs;
  do {
    const start = performance.now();
    embeddings = await run(sentences);
    microseconds.push(1000 * (performance.now() - start));
  } while (performance.now() < end);
  process.send?.({ embeddings, microseconds } satisfies Answer);
});
process.on('disconnect', () => process.exit());
process.send?.('ready');
