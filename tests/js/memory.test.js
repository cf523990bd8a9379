import * as nd from 'ndlane';
import { assert, test } from './harness.js';

const MB = 2 ** 20;
const megabytes = (count, value) => nd.full([(count * MB) / 4], value, { dtype: 'float32' });
const canCollect = typeof globalThis.gc === 'function';

/** Collects garbage and lets finalizers run, until `isDone`. */
async function collect(isDone) {
  for (let tries = 0; tries < 100 && !isDone(); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 5));
    globalThis.gc();
  }
  assert.ok(isDone(), JSON.stringify(nd.memory()));
}

function forget(count) {
  const source = megabytes(4, 1);
  for (let round = 0; round < count; round++) assert.equal(source.add(round).get(-1), round + 1);
}

test('the finalizer frees what was forgotten, but not what a view or its data still needs', {
  skip: !canCollect,
}, async () => {
  const [view, data] = (() => {
    forget(5);
    return [nd.arange(100).slice('98:'), nd.arange(3).data];
  })();
  await collect(() => nd.memory().liveBytes === 800 + 24);
  megabytes(1, 9).dispose();
  assert.deepEqual(
    [view.tolist(), [...data]],
    [
      [98, 99],
      [0, 1, 2],
    ],
  );
});

test('a loop that forgets 1 GB keeps the heap small, and kept arrays, views and data their values', () => {
  const [kept, half, pinned] = [nd.arange(1e5), nd.array([1.5], { dtype: 'float16' }), nd.arange(3)];
  const [view, data] = [kept.slice('::-1'), pinned.data];
  forget(125);
  const during = nd.array([7, 8], { dtype: 'int8' });
  forget(125);
  assert.ok(nd.memory().heapBytes < 200 * MB && nd.memory().spilledBytes > 800 * MB, JSON.stringify(nd.memory()));
  view.set(0, -1);
  data[0] = 5;
  assert.deepEqual([kept.get(-1), kept.get(5), half.get(0), during.tolist()], [-1, 5, 1.5, [7, 8]]);
  assert.deepEqual([pinned.addi(1).tolist(), [...data], pinned.data === data], [[6, 2, 3], [6, 2, 3], true]);
});

test('get and set follow an array that they have used out of the heap and back', () => {
  const arrays = ['float32', 'float64', 'uint8', 'int32'].map((dtype) => nd.zeros([2, 3], { dtype }).T.set(2, 1, 7));
  forget(100);
  // These take the places that the arrays have left.
  const strangers = arrays.map((array) => nd.onesLike(array));
  for (const array of arrays) assert.deepEqual([array.get(2, 1), array.set(0, 1, 2).sum()], [7, 9]);
  for (const stranger of strangers) assert.equal(stranger.sum(), 6);
});

test('a longer loop leaves little in the heap, and the budget is back once it has ended', async () => {
  forget(600);
  assert.ok(nd.memory().liveBytes < 40 * MB, JSON.stringify(nd.memory()));
  await null;
  const { spilledBytes } = nd.memory();
  nd.scope(() => void Array.from({ length: 20 }, () => megabytes(4, 1)));
  assert.equal(nd.memory().spilledBytes, spilledBytes);
});

test('spilled bytes are collected too', { skip: !canCollect }, () => collect(() => nd.memory().spilledBytes === 0));

test('forgotten small arrays are bounded in number', () => {
  const [first, kept] = [nd.arange(16), []];
  for (let round = 0; round < 200_000; round++) {
    const result = first.add(round);
    if (round % 9973 === 0) kept.push(result);
  }
  assert.ok(nd.memory().buffers < 50_000, JSON.stringify(nd.memory()));
  assert.deepEqual(
    kept.map((array) => array.get(15)),
    kept.map((_, index) => 15 + 9973 * index),
  );
});

test('a scope around a forgetful loop still disposes all that it made', () => {
  const samples = [];
  const result = nd.scope(() => {
    const early = megabytes(1, 3);
    for (let round = 0; round < 100; round++) samples.push(megabytes(4, round));
    return early;
  });
  assert.deepEqual([result.get(0), samples.every(({ disposed }) => disposed)], [3, true]);
  assert.ok(nd.memory().heapBytes < 200 * MB);
});

test('a working set above the budget stops spilling after one round', () => {
  const arrays = Array.from({ length: 80 }, (_, index) => megabytes(4, index));
  const round = () => arrays.forEach((array) => void array.addi(1));
  round();
  round();
  const settled = nd.memory();
  for (const array of arrays) assert.deepEqual([array.addi(1).size, nd.memory()], [MB, settled]);
  assert.ok(settled.liveBytes >= 320 * MB);
  assert.deepEqual(
    arrays.map((array) => array.get(-1)),
    arrays.map((_, index) => index + 3),
  );
  for (const array of arrays) array.dispose();
});

test('data stays valid and in place when the heap grows', () => {
  const a = nd.zeros([4]);
  const [held, { heapBytes }] = [a.data, nd.memory()];
  nd.empty([heapBytes + 256 * MB], { dtype: 'uint8' }).dispose();
  held[1] = 5;
  a.addi(1);
  assert.deepEqual([[...held], a.tolist(), nd.memory().heapBytes > heapBytes], [[1, 6, 1, 1], [1, 6, 1, 1], true]);
});

test('what is past the limits is refused at once, and changes nothing', () => {
  const before = nd.memory();
  assert.throws(() => nd.zeros([1e6, 1e6]), { code: 'shape', message: /^zeros: shape \[1000000, 1000000\]/ });
  assert.throws(() => nd.zeros([2 ** 30]), { code: 'memory', message: /8589934592 bytes.* \d+ bytes are live/ });
  assert.deepEqual(nd.memory(), before);
});
