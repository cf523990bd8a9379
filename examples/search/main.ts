/** `npm start -- search`: finds one of 50,000 random embeddings again, from a noisy copy. */

import * as nd from 'ndlane';
import { search } from './search.ts';

const [ROWS, WIDTH, WANTED] = [50_000, 384, 31_415];

await nd.init();
const rng = nd.random.defaultRng(1);
const embeddings = rng.normal(0, 1, [ROWS, WIDTH]).astype('float32');
const query = embeddings.slice(WANTED).add(rng.normal(0, 1, [WIDTH]), { dtype: 'float32' });

const { indices, values } = search(embeddings, query, 10);

console.log(`The rows most like a noisy copy of row ${WANTED}:`);
for (let rank = 0; rank < indices.size; rank++) {
  console.log(`${String(indices.get(rank)).padStart(7)}  cosine ${Number(values.get(rank)).toFixed(3)}`);
}
