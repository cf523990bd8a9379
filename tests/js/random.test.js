// The streams themselves are in the comparison with NumPy.

import * as nd from 'ndlane';
import { assert, refuses, test } from './harness.js';

const { defaultRng } = nd.random;

test('a large array continues the stream of small ones, on any number of threads', () => {
  for (const dtype of ['float32', 'float64']) {
    const rng = defaultRng(9);
    const pieces = [3, 16_384, 1, 83_613].map((length) => rng.random([length], { dtype }));
    assert.ok(defaultRng(9).random([100_001], { dtype }).arrayEqual(nd.concatenate(pieces)));
  }
});

test('with no shape, a method gives one value', () => {
  const calls = [
    (rng, ...shape) => rng.random(...shape),
    (rng, ...shape) => rng.uniform(2, 3, ...shape),
    (rng, ...shape) => rng.normal(2, 3, ...shape),
    (rng, ...shape) => rng.integers(1000, undefined, ...shape),
    (rng, size) => rng.choice([4.5, 5.5, 6.5], { size }),
  ];
  for (const call of calls) assert.equal(call(defaultRng(1)), call(defaultRng(1), [1]).item());
});

test('normal scales and shifts by operands that broadcast, in the dtype asked for', () => {
  const expected = defaultRng(2).normal(0, 1, [5, 2]).multiply([0.5, 3]).add([10, -10]).astype('float32');
  assert.deepEqual(defaultRng(2).normal([10, -10], [0.5, 3], [5, 2], { dtype: 'float32' }).data, expected.data);
});

test('generators with no seed differ', () => {
  assert.notEqual(defaultRng().random(), defaultRng().random());
});

test('a generator holds no memory and outlives a scope', () => {
  const before = nd.memory().buffers;
  const rng = nd.scope(() => defaultRng(42));
  assert.equal(rng.random(), 0.7739560485559633);
  assert.ok(nd.memory().buffers <= before);
});

test('a call that throws leaves the generator as it was', () => {
  const rng = defaultRng(42);
  const refusals = [
    [() => rng.random([2 ** 30]), 'memory'],
    [() => rng.random([2], { dtype: 'int32' }), 'dtype'],
    [() => rng.uniform(1, 0, [2]), 'argument'],
    [() => rng.normal([1, 2, 3], 1, [2]), 'shape'],
    [() => rng.integers(0, 2 ** 31 + 1, [2]), 'dtype'],
    [() => rng.integers(0.5, 2, [2]), 'argument'],
    [() => rng.permutation(-1), 'argument'],
    [() => rng.choice(3, { size: 4, replace: false }), 'argument'],
    [() => rng.choice(2, { p: [0.5, 0.6] }), 'argument'],
    [() => rng.choice(0), 'argument'],
    [() => rng.choice(nd.ones([1]).broadcastTo([2, 2 ** 29]), { size: 8 }), 'shape'],
  ];
  for (const [call, code] of refusals) refuses(call, code);
  assert.equal(rng.random(), 0.7739560485559633);
});

test('a seed is a whole number from 0 up, or a list of them', () => {
  for (const seed of [-1, 0.5, NaN, '1', [1, -1n], [[1]], {}]) {
    assert.throws(() => defaultRng(seed), { code: 'argument', message: /^defaultRng: a seed/ });
  }
});
