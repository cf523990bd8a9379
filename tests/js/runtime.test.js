import * as nd from 'ndlane';
import { assert, inBrowser, test } from './harness.js';

test('info tells what runs', () => {
  const { version, simd, sharedMemory, reason } = nd.info();
  assert.match(version, /^\d+\.\d+\.\d+/);
  assert.deepEqual({ simd, sharedMemory }, { simd: true, sharedMemory: true });
  if (inBrowser && !crossOriginIsolated) assert.match(reason, /not cross-origin isolated/);
  else assert.equal(reason, undefined);
});

test("the first init's options win", async () => {
  const before = nd.info();
  assert.deepEqual(await nd.init({ threads: 7, wasm: 'nowhere.wasm' }), before);
});

test('setThreads limits the pool, and cannot enlarge it', () => {
  const { threads } = nd.info();
  nd.setThreads(1);
  assert.deepEqual([nd.info().threads, nd.info().reason], [1, undefined]);
  nd.setThreads(2 ** 40);
  assert.equal(nd.info().threads, threads);
  assert.match(nd.info().reason, /the pool's size is|isolated/);
});

test('bad thread counts and options are refused', async () => {
  for (const count of [0, -1, 1.5, NaN, '2', null]) {
    assert.throws(() => nd.setThreads(count), { code: 'argument', message: /^setThreads: / });
    await assert.rejects(nd.init({ threads: count }), { code: 'argument', message: /^init: threads/ });
    await assert.rejects(nd.init({ maxMemory: count }), { code: 'argument', message: /^init: maxMemory/ });
  }
  await assert.rejects(nd.init({ thread: 2 }), { code: 'argument', message: /'thread'.*threads/ });
  await assert.rejects(nd.init({ wasm: 3 }), nd.NdError);
  await assert.rejects(nd.init(4), nd.NdError);
});
