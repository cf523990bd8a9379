// What the comparison with NumPy does not see: errors by code and text, and calls that NumPy has no form of.

import * as nd from 'ndlane';
import { assert, refuses, test } from './harness.js';

const grid = () => nd.arange(12, { dtype: 'int32' }).reshape([3, 4]);

test('indices may be numbers, bigints, lists, typed arrays or whole floats', () => {
  const forms = [[2, -3], [2n, -3n], Int8Array.of(2, -3), Uint8Array.of(2, 0), nd.array([2, 0], { dtype: 'float16' })];
  for (const indices of forms) assert.deepEqual(grid().take(indices, 0).slice(':, 1').tolist(), [9, 1]);
  assert.deepEqual(grid().take(1, { axis: 1 }).tolist(), [1, 5, 9]);
  assert.deepEqual(grid().take([], 0).shape, [0, 4]);
});

test('a bad index is named, and nothing is written', () => {
  const a = grid();
  const refusals = [
    [() => a.put([0, 12], -1), 'index', /^put: index 12 is out of range for 12 elements/],
    [() => a.addAt([0, -4], 1), 'index', /^addAt: index -4 is out of range for axis 0 of size 3/],
    [() => a.putAlongAxis([[0], [1], [4]], -1, 1), 'index', /axis 1 of size 4/],
    [() => a.put([0, 2 ** 32], -1), 'index', /4294967296/],
    [() => a.put(BigUint64Array.of(0n, 2n ** 64n - 1n), -1), 'index', /18446744073709551615/],
    [() => a.put(Uint32Array.of(0, 2 ** 32 - 1), -1), 'index', /4294967295/],
    [() => a.put([0, 0.5], -1), 'argument', /whole numbers/],
    [() => a.put([0, NaN], -1), 'argument', /whole numbers/],
    [() => a.put([0, Infinity], -1, { mode: 'wrap' }), 'argument', /whole numbers/],
    [() => a.take([true, false]), 'dtype', /extract or compress/],
    [() => a.addAt([0], 0.5), 'dtype', /same_kind/],
    [() => a.put([0], 2 ** 31), 'dtype', /out of range for int32/],
    [() => a.put([0], []), 'shape', /no values/],
    [() => a.broadcastTo([3, 4]).put([0], -1), 'argument', /read-only/],
    [() => nd.put([1, 2], [0], -1), 'argument', /expected an NDArray/],
  ];
  for (const [call, code, message] of refusals) refuses(call, code, message);
  assert.deepEqual(a.tolist(), grid().tolist());
});

test('repeated indices apply in order, however threads share the rows', () => {
  const count = 40_000;
  const indices = nd.arange(count).remainder(7);
  const [lastByLoop, sumsByLoop] = [new Float32Array(7), new Float32Array(7)];
  for (let row = 0; row < count; row++) {
    lastByLoop[row % 7] = row;
    sumsByLoop[row % 7] += row;
  }
  for (const width of [32, 131]) {
    const rows = nd.arange(count, { dtype: 'float32' }).reshape([count, 1]).tile([1, width]);
    const last = nd.zeros([7, width], { dtype: 'float32' }).putAlongAxis(indices.reshape([count, 1]), rows, 0);
    const sums = nd.zeros([7, width], { dtype: 'float32' }).addAt(indices, rows);
    assert.deepEqual(last.T.tolist(), Array(width).fill([...lastByLoop]));
    assert.deepEqual(sums.T.tolist(), Array(width).fill([...sumsByLoop]));
  }
});

test('addAt rounds each sum of a half type', () => {
  for (const [dtype, stuck] of [
    ['float16', 2048],
    ['bfloat16', 256],
  ]) {
    assert.equal(
      nd
        .zeros([1], { dtype })
        .addAt(nd.zeros([3000]), 1)
        .item(),
      stuck,
    );
  }
});

test('take reads a few elements of a huge view without copying it', () => {
  const huge = nd.arange(4).broadcastTo([2 ** 28, 4]);
  assert.deepEqual(huge.take([2 ** 30 - 1, 6]).tolist(), [3, 2]);
  assert.deepEqual(huge.take([-1], 0).tolist(), [[0, 1, 2, 3]]);
});

test('the method compress takes the condition', () => {
  assert.deepEqual(grid().compress([0, 1], 0).tolist(), [[4, 5, 6, 7]]);
});

test('a write through a diagonal shows in its matrix', () => {
  const a = nd.zeros([2, 3]);
  a.diagonal({ offset: 1 }).fill(5);
  assert.deepEqual(a.tolist(), [
    [0, 5, 0],
    [0, 0, 5],
  ]);
});

test('each part of a split is disposed on its own', () => {
  const before = nd.memory().buffers;
  const [left, right] = nd.split([1, 2, 3, 4], 2);
  left.dispose();
  assert.deepEqual(right.tolist(), [3, 4]);
  right.dispose();
  assert.ok(nd.memory().buffers <= before);
});

test('a result past the limits is refused at once', () => {
  const [a, most] = [nd.ones([2, 2]), 2 ** 31 - 1];
  const calls = [
    () => a.tile([most, most]),
    () => a.repeat(2 ** 40),
    () => a.repeat([most, most], 0),
    () => a.pad(most),
    () => nd.eye(most),
    () => nd.diag([1], { k: -most }),
    () =>
      nd
        .ones([1])
        .broadcastTo([2 ** 20])
        .triu(),
    () => nd.meshgrid(Array(33).fill([1])),
    () =>
      nd
        .ones([1])
        .broadcastTo([2 ** 20])
        .slidingWindowView(2 ** 19),
    () => nd.ones(Array(32).fill(1)).take([[0]], 0),
  ];
  for (const call of calls) refuses(call, 'shape');
});

test('tile and repeat work at the highest rank', () => {
  const a = nd.array([1, 2]).reshape([...Array(31).fill(1), 2]);
  assert.deepEqual(a.tile(2).ravel().tolist(), [1, 2, 1, 2]);
  assert.deepEqual(a.repeat(2, -1).ravel().tolist(), [1, 1, 2, 2]);
});
