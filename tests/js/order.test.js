import * as nd from 'ndlane';
import { assert, refuses, test } from './harness.js';

const scattered = (size, dtype) => nd.arange(size).multiply(12.9898).sin().multiply(30000).astype(dtype);
const same = (a, b) => a.length === b.length && a.every((value, i) => value === b[i]);

test('sort puts NaN last, takes any axis, and leaves its input alone', () => {
  const a = nd.array([
    [3, NaN, -Infinity],
    [2, 0, 5],
  ]);
  assert.deepEqual(a.sort().tolist(), [
    [-Infinity, 3, NaN],
    [0, 2, 5],
  ]);
  assert.deepEqual(a.sort(0).tolist(), [
    [2, 0, -Infinity],
    [3, NaN, 5],
  ]);
  assert.deepEqual(a.argsort({ axis: null }).tolist(), [2, 4, 3, 0, 5, 1]);
  assert.deepEqual(a.tolist(), [
    [3, NaN, -Infinity],
    [2, 0, 5],
  ]);
  assert.deepEqual(nd.sort([2n ** 62n + 1n, 2n ** 62n]).tolist(), [2n ** 62n, 2n ** 62n + 1n]);
});

test('long arrays sort as typed arrays do, and argsort is stable', () => {
  for (const dtype of ['float32', 'float64', 'int16', 'uint8', 'int64']) {
    nd.scope(() => {
      const a = scattered(150001, dtype);
      const [values, order] = [a.toTypedArray(), a.argsort().toTypedArray()];
      assert.ok(same(a.sort().toTypedArray(), values.slice().sort()), dtype);
      const follows = (at, before) => values[at] > values[before] || (values[at] === values[before] && at > before);
      assert.ok(
        order.every((at, i) => i === 0 || follows(at, order[i - 1])),
        dtype,
      );
    });
  }
});

test('topk gives the best first, ties by lowest index, and NaN last', () => {
  const { values, indices } = nd.topk([NaN, 2, 7, 2], 4);
  assert.deepEqual([values.tolist(), indices.tolist(), indices.dtype], [[7, 2, 2, NaN], [2, 1, 3, 0], 'int32']);
  assert.deepEqual(
    nd
      .topk(
        [
          [4, 1],
          [3, NaN],
        ],
        1,
        { axis: 0, largest: false },
      )
      .values.tolist(),
    [[3, 1]],
  );
  const long = scattered(200001, 'int16');
  assert.ok(long.topk(20).indices.arrayEqual(long.negative().argsort().slice(':20')));
});

test('searchsorted takes a side, a sorter, and weak values', () => {
  const a = nd.array([0.1, 0.1, 3], { dtype: 'float32' });
  assert.deepEqual([a.searchsorted(0.1).item(), a.searchsorted(0.1, { side: 'right' }).item()], [0, 2]);
  assert.deepEqual(a.searchsorted([[NaN], [-1]]).tolist(), [[3], [0]]);
  assert.deepEqual(nd.searchsorted([9, 1, 5], [6], { sorter: [1, 2, 0] }).tolist(), [2]);
});

test('unique and uniqueCounts flatten', () => {
  assert.deepEqual(
    nd
      .unique([
        [NaN, 1],
        [NaN, 1],
      ])
      .tolist(),
    [1, NaN],
  );
  const { values, counts } = nd.uniqueCounts([
    [true, false],
    [true, true],
  ]);
  assert.deepEqual(
    [values.tolist(), counts.tolist()],
    [
      [false, true],
      [1, 3],
    ],
  );
});

test('median and quantile give a number unless the result has axes', () => {
  const a = nd.array(
    [
      [1, 9, 2],
      [4, 3, 8],
    ],
    { dtype: 'int64' },
  );
  assert.deepEqual([a.median(), a.quantile(0.2)], [3.5, 2]);
  assert.deepEqual(a.median(1).tolist(), [2, 4]);
  assert.deepEqual(a.quantile([0, 0.75], { axis: 1, keepdims: true }).tolist(), [
    [[1], [3]],
    [[5.5], [6]],
  ]);
  assert.deepEqual([nd.median([1, NaN, 2]), nd.median([])], [NaN, NaN]);
  const [long, out] = [scattered(100001, 'float32'), nd.zeros([])];
  assert.equal(long.median({ out }), out);
  assert.equal(out.item(), long.sort().get(50000));
});

test('bincount and histogram count and weigh', () => {
  assert.deepEqual(nd.bincount([1, 1, 3], { minlength: 5 }).tolist(), [0, 2, 0, 1, 0]);
  assert.deepEqual(nd.bincount([1, 1], { weights: [0.5, 2] }).tolist(), [0, 2.5]);
  const { counts, edges } = nd.histogram([0, 1, 2, 4, 9], { bins: 2, range: [0, 4] });
  assert.deepEqual([counts.tolist(), counts.dtype, edges.tolist()], [[2, 2], 'int32', [0, 2, 4]]);
  assert.deepEqual(nd.histogram([0, 1], { bins: [0, 1, 3], density: true }).counts.tolist(), [0.5, 0.25]);
  assert.deepEqual(nd.arange(100000).histogram().counts.tolist(), Array(10).fill(10000));
});

test('a bad call on order is named', () => {
  const refusals = [
    [() => nd.sort([1], 1), 'index', /^sort: axis 1/],
    [() => nd.topk([1], 2), 'argument', /^topk: k is 2/],
    [() => nd.topk([1], 0.5), 'argument', /^topk: k must be/],
    [() => nd.searchsorted([[1]], 1), 'shape', /^searchsorted: /],
    [() => nd.searchsorted([1], 1, { side: 'up' }), 'argument', /^searchsorted: side/],
    [() => nd.quantile([1], 50), 'argument', /^quantile: each q/],
    [() => nd.bincount([-1]), 'argument', /^bincount: .*negative/],
    [() => nd.bincount([2 ** 31 - 2]), 'memory', /^bincount: /],
    [() => nd.histogram([1], { bins: 'auto' }), 'argument', /^histogram: bins/],
    [() => nd.histogram([1], { range: [1] }), 'argument', /^histogram: range/],
    [() => nd.histogram([NaN]), 'argument', /^histogram: .*not finite/],
  ];
  for (const [call, code, message] of refusals) refuses(call, code, message);
});
