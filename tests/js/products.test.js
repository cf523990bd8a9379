import * as nd from 'ndlane';
import { counting } from './arrays.js';
import { assert, refuses, test } from './harness.js';

const flat = (array) => array.ravel().tolist();

/** Values from −8 to 8 in no short cycle, whose products add up exactly in any order. */
function whole(shape, dtype) {
  const values = Array.from({ length: shape[0] * shape[1] }, (_, index) => ((index * index * 7 + index) % 1009) % 17);
  return nd.array(values, { shape }).subtract(8).astype(dtype);
}

function plainProduct(a, b) {
  const columns = b.T.astype('float64').tolist();
  const dot = (row) => (column) => row.reduce((sum, value, index) => sum + value * column[index], 0);
  return a
    .astype('float64')
    .tolist()
    .map((row) => columns.map(dot(row)));
}

test('matmul matches a plain loop on every path, dtype and layout', () => {
  const sizes = [
    [3, 3, 3],
    [133, 401, 70],
    [5, 1030, 131],
    [1, 1030, 67],
    [67, 1030, 1],
    [5, 9001, 6],
  ];
  for (const [m, k, n] of sizes) {
    const expected = plainProduct(whole([m, k], 'int8'), whole([k, n], 'int8'));
    for (const dtype of ['float32', 'float64', 'int32', 'int64']) {
      nd.scope(() => {
        const [a, b] = [whole([m, k], dtype), whole([k, n], dtype)];
        for (const left of [a, a.asfortranarray()]) {
          for (const right of [b, b.asfortranarray()]) {
            const product = left.matmul(right);
            assert.equal(product.dtype, dtype);
            assert.ok(product.arrayEqual(expected), `${dtype} ${[m, k, n]}`);
          }
        }
      });
    }
  }
});

test('a large operand of another dtype gives what its cast does, on either side', () => {
  const [rows, few] = [
    whole([1, 2_200_013], 'int8').slice('0, :2200000').reshape([2, -1, 40]),
    whole([40, 3], 'float32'),
  ];
  const bias = counting([27_500, 1]).astype('float32');
  const products = [
    (x) => x.matmul(few, { bias }),
    (x) => x.matmul(few.slice(':, 1'), { out: nd.zeros([2, 27_500], { dtype: 'float32', order: 'F' }) }),
    (x) => few.T.matmul(x.swapaxes(1, 2), { bias: bias.T }),
    (x) => few.slice(':, 1').matmul(x.swapaxes(1, 2)),
    (x) => nd.cdist(x, few.T, { metric: 'manhattan' }),
    (x) => nd.cdist(few.T, x.ravel().slidingWindowView(40).slice(':55000'), { metric: 'sqeuclidean' }),
    (x) => x.distance(few.slice(':, 2'), { metric: 'dot', axis: -1 }),
  ];
  for (const product of products) {
    nd.scope(() => {
      const expected = product(rows.astype('float32'));
      for (const dtype of ['int8', 'bfloat16'])
        assert.ok(product(rows.astype(dtype)).arrayEqual(expected), `${product}`);
    });
  }
});

test('matmul gives the same bits on one thread and on all', async () => {
  const { threads } = await nd.init();
  for (const [m, k, n] of [
    [200, 500, 90],
    [1, 1100, 999],
    [3, 700, 999],
    [999, 1100, 1],
    [4, 50_000, 5],
  ]) {
    const [a, b] = [counting([m, k]), counting([k, n])].map((array) => array.sin().astype('float32'));
    nd.setThreads(1);
    const alone = a.matmul(b);
    nd.setThreads(threads);
    assert.ok(a.matmul(b).arrayEqual(alone), `${[m, k, n]}`);
  }
});

test('matmul writes to a strided out, and leaves its neighbours', () => {
  const frame = nd.full([3, 4], -1);
  const out = frame.slice('::-2, 1::2');
  assert.equal(nd.matmul(counting([2, 3]), counting([3, 2]), { out }), out);
  assert.deepEqual(flat(frame), [-1, 28, -1, 40, -1, -1, -1, -1, -1, 10, -1, 13]);

  const batch = nd.zeros([2, 2, 2], { order: 'F' });
  nd.matmul(counting([2, 2, 3]), counting([3, 2]), { out: batch });
  assert.deepEqual(flat(batch), [10, 13, 28, 40, 46, 67, 64, 94]);
});

test('batch axes broadcast before they are flattened', () => {
  const product = nd.matmul(counting([2, 1, 1, 2]), counting([3, 2, 1]));
  assert.deepEqual(product.shape, [2, 3, 1, 1]);
  assert.deepEqual(flat(product), [1, 3, 5, 3, 13, 23]);
});

test('lists are weak operands of a product, and of its bias', () => {
  const x = counting([2, 2]).astype('float32');
  const result = nd.matmul([1, 0.5], x, { bias: [10, 20] });
  assert.deepEqual([result.dtype, result.tolist()], ['float32', [11, 22.5]]);
  refuses(() => nd.matmul(Int8Array.of(1), [300]), 'dtype');
});

test('dot gives a value for two vectors, and an array otherwise', () => {
  assert.equal(nd.dot(Float32Array.of(1, 2), [3, 4]), 11);
  assert.equal(nd.dot([2n ** 31n + 1n], [2n ** 31n + 1n]), 2n ** 62n + 2n ** 32n + 1n);
  assert.equal(nd.dot([true, false], [true, true]), true);
  assert.deepEqual(counting([2, 2]).dot([1, 1]).tolist(), [1, 5]);
  assert.deepEqual(nd.dot(counting([2, 3]), counting([4, 3, 5])).shape, [2, 4, 5]);
  for (const array of [nd.dot(2, 3), nd.array(2).dot(3), nd.matmul([2], [3])]) {
    assert.deepEqual([array.shape, array.item()], [[], 6]);
  }
});

test('tensordot takes a count of axes or two lists of them', () => {
  const [a, b] = [counting([2, 3]), counting([3, 2])];
  for (const axes of [1, { axes: 1 }, [1, 0], { axes: [[-1], [0]] }]) {
    assert.deepEqual(flat(a.tensordot(b, axes)), [10, 13, 28, 40]);
  }
  assert.equal(nd.tensordot(a, a).item(), 55);
  assert.deepEqual(nd.tensordot(a, b, 0).shape, [2, 3, 3, 2]);
  for (const axes of [-1, 1.5, [1], [[0, 1], [0]], { axis: 1 }]) refuses(() => a.tensordot(b, axes), 'argument');
  refuses(() => a.tensordot(b, 3), 'index');
});

test('einsum takes an ellipsis, repeated letters, an implicit output and several operands', () => {
  const [a, b] = [counting([2, 3, 3]), counting([3, 3])];
  assert.deepEqual(nd.einsum('...ii->...i', a).tolist(), [
    [0, 4, 8],
    [9, 13, 17],
  ]);
  assert.ok(nd.einsum('...ij,jk,kl', a, b, b).arrayEqual(a.matmul(b).matmul(b)));
  assert.deepEqual(nd.einsum(',i', 2, [1, 2]).tolist(), [2, 4]);
  refuses(() => nd.einsum('i'), 'argument');
  refuses(() => nd.einsum(b, b), 'argument');
  refuses(() => nd.einsum('ij->k', b), 'argument', "einsum: the output has 'k', but no operand does");
});

test('outer flattens its operands', () => {
  assert.deepEqual(flat(nd.outer(counting([2, 1]), [3, 4])), [0, 0, 3, 4]);
});

test('trace gives a value for a matrix, and an array for a batch', () => {
  assert.equal(counting([3, 3]).astype('int8').trace({ offset: -1 }), 10);
  assert.equal(nd.trace([[5n]]), 5n);
  assert.deepEqual(counting([2, 2, 2]).trace({ axis1: 1, axis2: 2 }).tolist(), [3, 11]);
  refuses(() => nd.trace([1, 2]), 'shape');
});

test('a refused product names its shapes, and writes and keeps nothing', () => {
  const [a, out] = [counting([2, 3]), nd.zeros([2, 3])];
  const { buffers } = nd.memory();
  const message = 'matmul: shapes [2, 3] and [2, 3] do not multiply (3 columns vs 2 rows)';
  refuses(() => a.matmul(a, { out }), 'shape', message);
  refuses(() => a.matmul([1, 2, 3], { out }), 'shape');
  refuses(() => a.matmul([1, 2, 3], { bias: [1, 2, 3] }), 'shape');
  assert.ok(nd.memory().buffers <= buffers);
  assert.equal(out.any(), false);
  const tall = nd.zeros([1]).broadcastTo([100_000, 1]);
  refuses(() => tall.matmul(tall.T), 'shape');
});
