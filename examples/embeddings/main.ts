/** `npm start -- embeddings [--folder FOLDER] [QUESTION...]`: searches a few sentences by meaning. */

import { parseArgs } from 'node:util';
import * as nd from 'ndlane';
import { loadModel } from './files.ts';
import { embed } from './model.ts';

const SENTENCES = [
  'Knead the dough, then let it rise for an hour.',
  'The night train to Vienna leaves from platform nine.',
  'Our puppy chewed through another pair of slippers.',
  'Shares fell after the central bank raised interest rates.',
  'Expect thunderstorms and hail by late afternoon.',
  'The keeper saved a penalty in the final minute.',
  'Jupiter has dozens of moons, and four are large.',
  'Restart the router if the connection keeps dropping.',
];
const QUESTIONS = ['How do I bake bread?', 'My wifi is broken', 'Should I take an umbrella?'];

try {
  const { values, positionals } = parseArgs({ options: { folder: { type: 'string' } }, allowPositionals: true });
  const questions = positionals.length > 0 ? positionals : QUESTIONS;
  const { threads } = await nd.init();
  const { weights, tokenise } = await loadModel(values.folder);

  const start = performance.now();
  const [asked, known] = [questions, SENTENCES].map((texts) => embed(weights, texts.map(tokenise)));
  const ms = performance.now() - start;

  const best = nd.cdist(asked, known, { metric: 'cosineSimilarity' }).topk(2);
  for (const [row, question] of questions.entries()) {
    console.log(question);
    for (const rank of [0, 1]) {
      console.log(`  ${Number(best.values.get(row, rank)).toFixed(3)}  ${SENTENCES[best.indices.get(row, rank)]}`);
    }
  }
  const count = questions.length + SENTENCES.length;
  console.log(`\nall-MiniLM-L6-v2 embedded ${count} sentences in ${ms.toFixed(0)} ms, threads: ${threads}`);
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
