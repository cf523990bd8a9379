import * as nd from 'ndlane';
import { assert, refuses, test } from './harness.js';

test('dispose frees the bytes with the last array that shares them', () => {
  const { liveBytes } = nd.memory();
  const a = nd.ones([100]);
  const view = a.slice('::2');
  a.dispose();
  a.dispose();
  assert.deepEqual([view.sum(), nd.memory().liveBytes - liveBytes], [50, 800]);
  view[Symbol.dispose ?? Symbol.for('Symbol.dispose')]();
  assert.equal(nd.memory().liveBytes, liveBytes);
});

test('a disposed array still describes itself, and refuses all else', () => {
  const a = nd.ones([2], { dtype: 'int8' });
  assert.equal(a.data.length, 2);
  a.dispose();
  assert.deepEqual([a.disposed, a.shape, a.dtype, typeof a.toString()], [true, [2], 'int8', 'string']);
  const uses = [
    () => a.data,
    () => a.get(0),
    () => a.set(0, 1),
    () => a.T,
    () => nd.add(1, a),
    () => nd.add(1, 1, { out: a }),
    () => [...a],
  ];
  for (const use of uses) refuses(use, 'disposed');
});

test('the temporaries of a call are freed, also when it fails', () => {
  const a = nd.ones([2]);
  const before = nd.memory().buffers;
  assert.equal(nd.sum([1, 2]) + a.addi([1, 2]).max(), 6);
  assert.throws(() => a.add([1, 2, 3]), nd.NdError);
  assert.equal(nd.memory().buffers, before);
});

test('a scope disposes all but what it returns, however that is wrapped', () => {
  const outer = nd.ones([1]);
  let made;
  nd.scope(() => {
    made = Array.from({ length: 7 }, () => outer.add(1));
    const result = { list: [[made[0]]], map: new Map([[1, made[1]]]), set: new Set([made[2]]), data: made[3].data };
    return Object.assign(result, { strided: made[4].strided(), cycle: result, outer });
  });
  assert.deepEqual(
    [outer, ...made].map(({ disposed }) => disposed),
    [false, false, false, false, false, false, true, true],
  );
});

test('what an inner scope returns goes with the outer one, and what is kept with neither', () => {
  let [returned, kept] = [];
  nd.scope(() => {
    returned = nd.scope(() => {
      kept = nd.ones([1]).keep();
      return nd.ones([1]);
    });
    assert.equal(returned.disposed, false);
  });
  assert.deepEqual([returned.disposed, kept.disposed], [true, false]);
});

test('a scope disposes on a throw, and refuses a promise', () => {
  const { buffers } = nd.memory();
  assert.throws(() => nd.scope(() => nd.ones([2]).add([1, 2, 3])), { message: /^add: / });
  assert.throws(() => nd.scope(async () => nd.ones([2])), { code: 'argument', message: /promise/ });
  assert.throws(() => nd.scope(() => Promise.resolve(nd.ones([2]))), { code: 'argument', message: /promise/ });
  assert.equal(nd.memory().buffers, buffers);
});

test('with dispose or scope the heap stops growing, also with mixed sizes, and nothing is spilled', () => {
  const round = (number) => {
    const sizes = [1, 17, 5000, 300_000, 1_000_000].map((size) => size + ((number * 7919) % 1000));
    for (const size of sizes) nd.ones([size]).dispose();
    nd.scope(() => void sizes.map((size) => nd.ones([size]).add(1).T));
  };
  for (let number = 0; number < 20; number++) round(number);
  const { heapBytes } = nd.memory();
  for (let number = 20; number < 120; number++) round(number);
  assert.deepEqual([nd.memory().heapBytes, nd.memory().spilledBytes], [heapBytes, 0]);
});
