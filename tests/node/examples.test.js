import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import * as nd from 'ndlane';
import { readMnist, recogniseDigits } from '../../examples/digits/digits.ts';
import { readMnistFile } from '../../examples/digits/files.ts';
import { embed } from '../../examples/embeddings/model.ts';
import { kmeans } from '../../examples/kmeans/kmeans.ts';
import { search } from '../../examples/search/search.ts';

test('the nearest mean recognises as many digits as it does in NumPy', async () => {
  const { mean, std, correct } = recogniseDigits(await readMnist(readMnistFile));
  assert.deepEqual([mean.toFixed(4), std.toFixed(4), correct], ['0.1307', '0.3081', 8203]);
});

test('k-means moves each centre to the mean of its points', () => {
  const { centres, labels } = kmeans(nd.array([[0], [1], [2], [10], [12]]), 2, 3);
  assert.deepEqual(centres.tolist(), [[1], [11]]);
  assert.deepEqual(labels.tolist(), [0, 0, 0, 1, 1]);
});

test('search ranks rows by their direction, not their length', () => {
  const rows = nd.array([9, 9, 0, 1, 0.1, 0, -1, 0]).reshape([4, 2]);
  assert.deepEqual(search(rows, nd.array([1, 0]), 3).indices.tolist(), [2, 0, 1]);
});

/** Random weights of 24 columns, made as the model asks for them. */
function smallWeights() {
  const rng = nd.random.defaultRng(1);
  const make = (name) => rng.normal(0, 0.3, /LayerNorm|bias/.test(name) ? [24] : [24, 24]).astype('float32');
  return new Proxy({}, { get: (made, name) => (made[name] ??= make(name).keep()) });
}

test('an embedding has unit length, follows its tokens, and ignores the padding of a batch', () => {
  const weights = smallWeights();
  const [short, long] = [
    [3, 1, 4],
    [1, 5, 9, 2, 6, 5],
  ];
  const [alone, batch] = [embed(weights, [short]), embed(weights, [long, short])];
  assert.ok(batch.norm({ axis: 1 }).allclose(1));
  assert.ok(batch.slice(1).allclose(alone, { atol: 1e-6 }));
  assert.ok(!batch.slice(0).allclose(alone, { atol: 1e-6 }));
});

test('a model file is downloaded once, and a failed download leaves nothing', async (context) => {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    if (url.endsWith('whole')) response.end('weights');
    else if (url.endsWith('cut'))
      response.writeHead(200, { 'content-length': 99 }).write('w', () => response.destroy());
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cache = mkdtempSync(join(tmpdir(), 'ndlane-'));
  context.after(() => {
    server.close().closeAllConnections();
    rmSync(cache, { recursive: true });
  });
  context.mock.method(console, 'error', () => {});
  Object.assign(process.env, { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, XDG_CACHE_HOME: cache });
  const { cached } = await import('../../examples/embeddings/files.ts');

  const path = await cached('a/b', 'whole');
  assert.equal(readFileSync(await cached('a/b', 'whole'), 'utf8'), 'weights');
  assert.deepEqual(requests, ['/a/b/resolve/main/whole']);
  await assert.rejects(cached('a/b', 'missing'), /Cannot download .*missing: the server answered 404/);
  await assert.rejects(cached('a/b', 'cut'), /Cannot download .*cut/);
  assert.deepEqual(readdirSync(dirname(path)), ['whole']);
});
