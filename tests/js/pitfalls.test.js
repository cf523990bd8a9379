// Faults that array libraries are prone to. Those of products, distances, TADs, bias, logits, files and memory are
// with their families.

import * as nd from 'ndlane';
import { counting, FLOATS } from './arrays.js';
import { assert, test } from './harness.js';

test('a reshape follows the indices, not the memory', () => {
  const permuted = counting([2, 3, 2]).transpose([2, 0, 1]);
  assert.deepEqual(permuted.reshape([3, 4]).tolist(), [
    [0, 2, 4, 6],
    [8, 10, 1, 3],
    [5, 7, 9, 11],
  ]);
  assert.throws(() => permuted.reshape([3, 4], { copy: false }), { code: 'shape' });
});

test('a cast walks a view as it is laid out', () => {
  assert.deepEqual(counting([3, 4]).slice('::-1, 1::2').astype('int16').tolist(), [
    [9, 11],
    [5, 7],
    [1, 3],
  ]);
  assert.deepEqual(counting([2, 1]).broadcastTo([2, 3]).astype('int16').tolist(), [
    [0, 0, 0],
    [1, 1, 1],
  ]);
  assert.deepEqual(counting([2, 2]).T.astype('int16').tolist(), [
    [0, 2],
    [1, 3],
  ]);
});

test('a negative step has bounds of its own', () => {
  const sliced = [':2:-2', '-3::-1', '1:5:-1'].map((spec) => nd.arange(7).slice(spec).tolist());
  assert.deepEqual(sliced, [[6, 4], [4, 3, 2, 1, 0], []]);
});

test('reducing nothing gives the identity, and an error where there is none', () => {
  const nothing = nd.zeros([0, 3]);
  assert.deepEqual(nothing.sum(0).tolist(), [0, 0, 0]);
  assert.deepEqual(nothing.prod(0).tolist(), [1, 1, 1]);
  assert.deepEqual(nothing.mean(0).tolist(), [NaN, NaN, NaN]);
  assert.deepEqual(nothing.max(1).tolist(), []);
  assert.throws(() => nothing.max(0), nd.NdError);
});

test('an extreme keeps a NaN from any lane and from the tail', () => {
  for (const dtype of FLOATS) {
    const plain = nd.arange(37, { dtype });
    for (let place = 0; place < 37; place++) {
      const a = plain.copy().set(place, NaN);
      const pairwise = [a.maximum(plain), plain.maximum(a), a.minimum(plain), plain.minimum(a)];
      assert.deepEqual([a.max(), a.min(), ...pairwise.map((result) => result.get(place))], Array(6).fill(NaN));
    }
  }
});

test('a tie goes to the first in C order, at any size', () => {
  assert.equal(
    nd
      .array([
        [0, 0, 7],
        [7, 0, 0],
      ])
      .T.argmax(),
    1,
  );
  for (const length of [37, 5000, 400_000]) {
    const a = nd.zeros([2, length], { dtype: 'float32' }).set(0, -1, 7).set(1, 0, 7).set(1, -2, 7);
    assert.deepEqual([a.T.argmax(), a.negative().T.argmin(), a.T.argmin()], [1, 1, 0]);
  }
});

test('a float32 mean does not drift down an outer axis', () => {
  const means = nd.scope(() => nd.full([18e6, 2], 0.1, { dtype: 'float32' }).mean(0).tolist());
  assert.deepEqual(
    means.map((mean) => Math.abs(mean / 0.1 - 1) < 1e-5),
    [true, true],
  );
});

test('a variance does not cancel under a large mean', () => {
  assert.equal(nd.array([30000, 30001, 30002, 30003], { dtype: 'float32' }).var(), 1.25);
  for (const dtype of ['float32', 'float64']) {
    for (const length of [3, 37, 1000, 300_001]) {
      const constant = nd.full([length], 0.7, { dtype });
      assert.ok(constant.std() < 1e-12 && constant.stats().std < 1e-12, `${length} of ${dtype}`);
    }
  }
});

test('an operand that overlaps the target is read first', () => {
  for (const n of [3, 400]) {
    const a = counting([n, n]);
    const expected = Float64Array.from({ length: n * n }, (_, at) => (n + 1) * (Math.floor(at / n) + (at % n)));
    assert.deepEqual(a.addi(a.T).toTypedArray(), expected);
  }
});

test('tanh does not overflow on its way to 1', () => {
  for (const dtype of FLOATS) {
    assert.deepEqual(nd.array([-Infinity, -800, 50, 800, 3e38, NaN], { dtype }).tanh().tolist(), [
      -1,
      -1,
      1,
      1,
      1,
      NaN,
    ]);
  }
});

test("power has the special cases of C's pow", () => {
  const cases = [
    [-3, 2, 9],
    [-3, 3, -27],
    [-2, -3, -0.125],
    [-9, 0.5, NaN],
    [-5, 0, 1],
    [NaN, 0, 1],
    [1, NaN, 1],
    [-1, Infinity, 1],
    [-0, -1, -Infinity],
    [-0, 3, -0],
    [-Infinity, 0.5, Infinity],
    [0.5, -Infinity, Infinity],
  ];
  const [bases, exponents, powers] = nd.unstack(cases, 1);
  for (const dtype of FLOATS) {
    assert.deepEqual(bases.astype(dtype).power(exponents.astype(dtype)).tolist(), powers.tolist());
  }
  assert.deepEqual(nd.power([-3, -3, -2, -9, -5], [2, 3, -3, 0.5, 0]).tolist(), [9, -27, -0.125, NaN, 1]);
});

test('the least integer over -1 wraps', () => {
  for (const bits of [8, 16, 32, 64]) {
    const element = bits === 64 ? BigInt : Number;
    const least = element(-(2 ** (bits - 1)));
    const a = nd.full([19], least, { dtype: `int${bits}` });
    for (const divisor of [-1, a.fullLike(-1)]) {
      const results = [a.remainder(divisor), a.fmod(divisor), a.floorDivide(divisor)];
      assert.deepEqual(
        results.map((result) => result.unique().tolist()),
        [[element(0)], [element(0)], [least]],
      );
    }
  }
});

test('any byte but 0 is a true bool', () => {
  const mask = nd.array(Uint8Array.of(0, 4, 128, 255, 1)).view('bool');
  assert.deepEqual([mask.sum(), mask.argmax(), mask.astype('int32').tolist()], [4, 1, [0, 1, 1, 1, 1]]);
  const alike = [mask.equal(true), mask.logicalAnd(mask.get(1)), mask.bitwiseAnd(true), mask.invert().logicalNot()];
  for (const result of alike) assert.deepEqual(result.tolist(), [false, true, true, true, true]);
  assert.deepEqual(mask.greater(mask.flip()).tolist(), [false, false, false, false, true]);
});

test('float64 rounds to float16 once, to the nearest', () => {
  const doubles = nd.array([1 + 2 ** -11, 1 + 2 ** -11 + 2 ** -30, 0.75 * 2 ** -24, 65519.999, 65520]);
  assert.deepEqual(doubles.astype('float16').tolist(), [1, 1 + 2 ** -10, 2 ** -24, 65504, Infinity]);
});
