import * as nd from 'ndlane';
import { DTYPES } from './arrays.js';
import { assert, refusal, refuses, test } from './harness.js';

test('a bad index or value is refused, and nothing is written', () => {
  const a = nd.zeros([2, 2], { dtype: 'uint8' });
  assert.throws(() => a.get(0, 2), refusal('index', /^get: index 2 is out of range for axis 1 of size 2/));
  assert.throws(() => a.get(0), refusal('index', /1 indices for an array of 2 axes/));
  assert.throws(() => a.set(0, 0.5, 1), refusal('argument', /^set: index must be/));
  assert.throws(() => a.set(0, 0, 256), refusal('dtype', /256 is out of range/));
  assert.throws(() => a.broadcastTo([2, 2, 2]).set(0, 0, 0, 1), refusal('argument', /read-only/));
  assert.equal(a.any(), false);
});

test('get and set reach the same element at any rank and from either end', () => {
  for (let rank = 0; rank <= 6; rank++) {
    const shape = [3, 2, 4, 2, 3, 2].slice(0, rank);
    const size = shape.reduce((product, extent) => product * extent, 1);
    for (const dtype of ['float32', 'float64', 'int16']) {
      const a = nd.arange(size).astype(dtype).reshape(shape.toReversed()).T.flip();
      const listed = Array.from(a.toTypedArray());
      for (let flat = 0; flat < size; flat++) {
        let rest = flat;
        const backwards = shape.toReversed().map((extent) => {
          const index = rest % extent;
          rest = (rest - index) / extent;
          return index;
        });
        const indices = backwards.toReversed();
        const fromEnd = indices.map((index, axis) => index - shape[axis]);
        assert.deepEqual([a.get(...indices), a.get(...fromEnd)], [listed[flat], listed[flat]]);
        a.set(...(flat % 2 ? fromEnd : indices), -flat - 1);
        assert.equal(a.item(flat), -flat - 1);
      }
      for (let axis = 0; axis < rank; axis++) {
        for (const bad of [shape[axis], -shape[axis] - 1, 0.5, NaN, 2 ** 32, '0', undefined]) {
          const indices = shape.map((_, other) => (other === axis ? bad : 0));
          assert.throws(() => a.get(...indices), /^NdError: get: /);
          assert.throws(() => a.set(...indices, 1), /^NdError: set: /);
        }
      }
      const first = shape.map(() => 0);
      assert.throws(() => a.get(...first, 0), /^NdError: get: /);
      assert.throws(() => a.set(), /^NdError: set: /);
      a.dispose();
      assert.throws(() => a.get(...first), /disposed/);
    }
  }
  const wide = nd.zeros([3]).broadcastTo([2, 3]);
  assert.equal(wide.get(1, 1), 0);
  assert.throws(() => wide.set(1, 1, 5), /^NdError: set: /);
});

test('an empty array has no element, however large its strides are', () => {
  for (let rank = 1; rank <= 5; rank++) {
    for (let empty = 0; empty < rank; empty++) {
      const shape = Array.from({ length: rank }, (_, axis) => (axis === empty ? 0 : 2));
      const a = nd.zeros([4]).asStrided({ shape, strides: shape.map(() => 2 ** 30) });
      const last = shape.map((extent) => Math.max(extent - 1, 0));
      assert.throws(() => a.get(...last), refusal('index', /^get: /));
      assert.throws(() => a.set(...last, 1), refusal('index', /^set: /));
    }
  }
});

test('get and set keep to their own array, when thousands take turns', () => {
  const table = nd.zeros([5000, 2], { dtype: 'int32' });
  const rows = [...table];
  for (const column of [0, 1]) {
    for (const [index, row] of rows.entries()) row.set(column, index + row.get(0));
  }
  assert.deepEqual(
    table.tolist(),
    rows.map((_, index) => [index, 2 * index]),
  );
});

test('an argument that is missing, spare or undefined is refused at every rank', () => {
  for (let rank = 0; rank <= 6; rank++) {
    const a = nd.zeros(Array(rank).fill(2));
    for (let count = 0; count <= 8; count++) {
      const ones = Array(count).fill(1);
      if (count !== rank) assert.throws(() => a.get(...ones), /^NdError: get: /);
      if (count !== rank + 1) assert.throws(() => a.set(...ones), /^NdError: set: /);
      for (let hole = 0; hole < count; hole++) {
        for (const gap of [undefined, null]) {
          for (const args of [ones.with(hole, gap), [...ones].fill(gap, hole)]) {
            assert.throws(() => a.get(...args), /^NdError: get: /);
            assert.throws(() => a.set(...args), /^NdError: set: /);
          }
        }
      }
    }
    assert.equal(a.any(), false);
  }
});

test('an index far out of range does not wrap round to an element', () => {
  for (let rank = 1; rank <= 5; rank++) {
    const a = nd.zeros(Array(rank).fill(4), { dtype: 'uint8' });
    for (let axis = 0; axis < rank; axis++) {
      for (const index of [2 ** 24, 2 ** 30, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 32 - 1, 2 ** 32 + 1]) {
        const indices = Array(rank).fill(0).with(axis, index);
        for (const view of [a, a.flip()]) {
          assert.throws(() => view.get(...indices), /^NdError: get: index/);
          assert.throws(() => view.set(...indices, 1), /^NdError: set: index/);
        }
      }
    }
  }
});

test('every dtype is read and written in place, unless the view is read-only', () => {
  for (const dtype of DTYPES) {
    const one = dtype === 'bool' ? true : /int64/.test(dtype) ? 1n : 1;
    for (let rank = 1; rank <= 5; rank++) {
      const whole = nd.zeros(Array(rank).fill(3), { dtype });
      const a = whole.slice(...Array(rank).fill([1]));
      const last = Array(rank).fill(1);
      refuses(
        () =>
          a
            .slice([1])
            .broadcastTo(a.shape)
            .set(...last, one),
        'argument',
        /read-only/,
      );
      assert.equal(whole.any(), false);
      assert.equal(a.set(...last, one), a);
      assert.deepEqual([a.get(...last), whole.item(-1), Number(whole.sum())], [one, one, 1]);
    }
  }
});

test('an integer is set up to the limits of its dtype, and no further', () => {
  for (const bits of [8, 16, 32]) {
    for (const [dtype, least, most] of [
      [`int${bits}`, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1],
      [`uint${bits}`, 0, 2 ** bits - 1],
    ]) {
      const a = nd.zeros([2], { dtype }).set(0, least).set(1, most);
      for (const value of [least - 1, most + 1]) refuses(() => a.set(0, value), 'dtype');
      assert.deepEqual([a.get(0), a.get(1)], [least, most]);
      const stored = [NaN, Infinity, -Infinity, 1.5].map((value) => a.set(0, value).get(0));
      assert.deepEqual(stored, [0, most, least, 1]);
    }
  }
});
