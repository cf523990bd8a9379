/** `npm start -- kmeans`: recovers 16 hidden centres from 50,000 points scattered around them. */

import * as nd from 'ndlane';
import { kmeans } from './kmeans.ts';

const [ROWS, WIDTH, CLUSTERS] = [50_000, 32, 16];

await nd.init();
const rng = nd.random.defaultRng(1);
const hidden = rng.normal(0, 2, [CLUSTERS, WIDTH]);
const scatter = rng.normal(0, 1, [ROWS / CLUSTERS, CLUSTERS, WIDTH]);
const points = scatter.add(hidden, { dtype: 'float32' }).reshape([ROWS, WIDTH]);

const { centres, labels } = kmeans(points, CLUSTERS, 5);

const miss = Number(nd.cdist(hidden, centres).min(1).max());
console.log(`Points in each cluster: ${nd.bincount(labels)}`);
console.log(`Every hidden centre has a found one within ${miss.toFixed(3)}`);
