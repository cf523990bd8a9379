// The 87 cases of libnd4j's `NDArrayTest2`, with their expected values. `tests/suite/nd4j/cases/` is the Rust twin.

import * as nd from 'ndlane';
import { MEASUREMENTS } from '../fixtures/measurements.js';
import { assert, test } from './harness.js';

const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);
/** The `values`, laid in memory as they come. */
const array = (shape, values, dtype = 'float64', order = 'C') => nd.array(values, { shape, dtype, order });
/** 1, 2, 3 and so on, in C order whatever the layout. */
const counting = (shape, dtype = 'float64', order = 'C') => nd.empty(shape, { dtype, order }).fillLinspace(1);
const filled = (shape, value, order = 'C') => nd.full(shape, value, { dtype: 'float32', order });
const values = (a) => Array.from(a.toTypedArray(), Number);
const assertHolds = (a, shape, expected) => assert.deepEqual([a.shape, values(a)], [shape, expected]);
const assertAll = (a, shape, value) => assert.deepEqual([a.shape, a.min(), a.max()], [shape, value, value]);

/** Declares a test for each row: its name, and the arguments of `check`. */
function cases(rows, check) {
  for (const [name, ...args] of rows) test(name, () => check(...args));
}

// Reshapes, permutations, sub-arrays and TADs

cases(
  [
    ['one element reshapes to a scalar', []],
    ['one element reshapes to a vector', [1]],
  ],
  (shape) => assertHolds(array([1, 1], [1]).reshape(shape), shape, [1]),
);

cases(
  [
    ['permutation 012 keeps the values', [0, 1, 2], [3, 4, 5], [20, 5, 1]],
    ['permutation 021 moves the values', [0, 2, 1], [3, 5, 4], [20, 1, 5]],
    ['permutation 102 moves the values', [1, 0, 2], [4, 3, 5], [5, 20, 1]],
    ['permutation 120 moves the values', [1, 2, 0], [4, 5, 3], [5, 1, 20]],
    ['permutation 201 moves the values', [2, 0, 1], [5, 3, 4], [1, 20, 5]],
    ['permutation 210 moves the values', [2, 1, 0], [5, 4, 3], [1, 5, 20]],
  ],
  (axes, shape, steps) => {
    const along = (found, extent, axis) => found.flatMap((value) => range(extent).map((i) => value + i * steps[axis]));
    assertHolds(counting([1, 60]).reshape([3, 4, 5]).transpose(axes).copy(), shape, shape.reduce(along, [1]));
  },
);

cases(
  [
    ['a column in C order steps by a row', 'C', ':, 2', 5],
    ['a column in F order steps by one', 'F', ':, 2', 1],
    ['a row in C order steps by one', 'C', '2, :', 1],
    ['a row in F order steps by a column', 'F', '2, :', 10],
  ],
  (order, spec, ews) => assert.equal(filled([10, 5], 0, order).slice(spec).ews, ews),
);

cases(
  [
    ['an interval in F order leaves out its end', 'F'],
    ['an interval in C order leaves out its end', 'C'],
  ],
  (order) => assert.deepEqual(filled([10, 10], 0, order).slice(':, 0:9').shape, [10, 9]),
);

cases(
  [
    ['swapped axes among unit ones reshape by a copy', [6, 2, 1, 2, 1, 7, 1, 7, 7, 14, 28, 1, 1, 8192, 0, 99]],
    ['swapped axes after unit ones reshape by a copy', [6, 1, 2, 1, 2, 7, 1, 28, 7, 7, 14, 1, 1, 8192, 0, 99]],
  ],
  (info) => {
    const x = nd.fromShapeInfo(info, range(28, 1));
    assert.throws(() => x.reshape([4, 7], { copy: false }), { code: 'shape' });
    assert.deepEqual(x.reshape([4, 7]).shapeInfo(), [2, 4, 7, 7, 1, 8192, 1, 99]);
    assertHolds(x.reshape([4, 7]).slice(':, 0'), [4], [1, 15, 8, 22]);
  },
);

test('a copy of a permuted view has its values but not its layout', () => {
  const view = counting([3, 4, 6], 'float32').transpose([1, 0, 2]);
  assert.deepEqual([view.equals(view.copy()), view.sameLayout(view.copy())], [true, false]);
});

test('the order of an array does not change its values', () => {
  const [c, f] = [counting([3, 4, 6]), counting([3, 4, 6], 'float64', 'F')];
  assert.deepEqual(
    [c.equals(f), c.sameLayout(f), c.equals(f.copy()), c.sameLayout(f.copy())],
    [true, false, true, true],
  );
});

test('dropping unit axes gives the layout of a new matrix', () => {
  const [x, expected] = [counting([4, 1, 1, 4], 'float32').reshape([4, 4]), counting([4, 4], 'float32')];
  assert.ok(x.sameLayout(expected) && x.equals(expected));
});

test('minus one reshapes to a vector', () => assertHolds(counting([2, 3], 'float32').reshape([-1]), [6], range(6, 1)));

test('a permutation of six axes has the expected descriptor', () => {
  const x = nd.fromShapeInfo([6, 1, 1, 4, 3, 2, 2, 48, 48, 12, 4, 2, 1, 8192, 1, 99], new Float32Array(48));
  assert.deepEqual(
    x.transpose([0, 4, 5, 1, 2, 3]).shapeInfo(),
    [6, 1, 2, 2, 1, 4, 3, 48, 2, 1, 48, 12, 4, 8192, 0, 99],
  );
});

test('sub-arrays have the expected descriptors and values', () => {
  const check = (order, index, axes, keepdims, info, expected) => {
    const part = array([2, 3, 4], range(24, 1), 'float32', order).subArray(index, axes, { keepdims });
    assert.deepEqual([part.shapeInfo(), values(part)], [info, expected]);
  };
  check('C', 0, [1, 2], false, [1, 2, 12, 8192, 12, 99], [1, 13]);
  check('C', 1, [1, 2], false, [1, 2, 12, 8192, 12, 99], [2, 14]);
  check('C', 0, [1, 2], true, [3, 2, 1, 1, 12, 4, 1, 8192, 12, 99], [1, 13]);
  check('C', 2, [1], false, [2, 2, 4, 12, 1, 8192, 0, 99], [9, 10, 11, 12, 21, 22, 23, 24]);
  check('C', 2, [1], true, [3, 2, 1, 4, 12, 4, 1, 8192, 0, 99], [9, 10, 11, 12, 21, 22, 23, 24]);
  check('C', 3, [2], false, [2, 2, 3, 12, 4, 8192, 4, 99], [4, 8, 12, 16, 20, 24]);
  check('F', 0, [1, 2], false, [1, 2, 1, 8192, 1, 102], [1, 2]);
  check('F', 1, [1, 2], false, [1, 2, 1, 8192, 1, 102], [7, 8]);
  check('F', 0, [1, 2], true, [3, 2, 1, 1, 1, 2, 6, 8192, 1, 102], [1, 2]);
  check('F', 2, [1], false, [2, 2, 4, 1, 6, 8192, 0, 102], [5, 11, 17, 23, 6, 12, 18, 24]);
  check('F', 2, [1], true, [3, 2, 1, 4, 1, 2, 6, 8192, 0, 102], [5, 11, 17, 23, 6, 12, 18, 24]);
  check('F', 3, [2], false, [2, 2, 3, 1, 2, 8192, 1, 102], [19, 21, 23, 20, 22, 24]);
});

test('one plane of the slowest axis is contiguous in either order', () => {
  const [f, c] = [filled([10, 20, 30], 0, 'F'), filled([10, 20, 30], 0)];
  assert.deepEqual(f.slice(':, :, 2:3').shapeInfo(), [3, 10, 20, 1, 1, 10, 200, 8192, 1, 102]);
  assert.deepEqual(c.slice('2:3').shapeInfo(), [3, 1, 20, 30, 600, 30, 1, 8192, 1, 99]);
});

test('a sub-array reshapes from its own offset', () =>
  assertHolds(counting([5, 1, 3], 'float32').slice('2:3').reshape([1, 3]), [1, 3], [7, 8, 9]));

test('a vector is its own only TAD', () => assert.deepEqual(counting([4]).tads([0]).map(values), [[1, 2, 3, 4]]));

test('a matrix has a TAD for each row', () =>
  assert.deepEqual(counting([3, 5], 'float32').tads([1]).map(values), [range(5, 1), range(5, 6), range(5, 11)]));

// Bytes, single elements, fills, tiling, text and statistics

cases(
  ['float32', 'bfloat16', 'float64'].map((dtype) => [`${dtype} survives as bytes`, dtype]),
  (dtype) => {
    const x = counting([10, 10], dtype);
    const restored = nd.fromShapeInfo(x.shapeInfo(), x.tobytes());
    assert.ok(restored.sameLayout(x));
    assertHolds(restored, [10, 10], range(100, 1));
  },
);

cases(
  [
    ['identity of a row', [1, 5], 'float64', 'C', [0]],
    ['identity of a row in F order', [1, 5], 'float64', 'F', [0]],
    ['identity of one element', [1, 1], 'float64', 'F', [0]],
    ['identity of a column', [2, 1], 'float64', 'F', [0]],
    ['identity of a square', [2, 2], 'float64', 'F', [0, 3]],
    ['identity of a tall matrix', [3, 2], 'float32', 'C', [0, 3]],
    ['identity of a wide matrix', [3, 4], 'float32', 'C', [0, 5, 10]],
    ['identity of a cube', [3, 3, 3], 'float32', 'C', [0, 13, 26]],
  ],
  (shape, dtype, order, ones) => {
    const x = counting(shape, dtype, order).setIdentity();
    const expected = range(x.size).map((place) => +ones.includes(place));
    assertHolds(x, shape, expected);
  },
);

cases(
  [
    ['zeros above the diagonal', 'upper', 0, [1, 0, 0, 0, 5, 6, 0, 0, 9, 10, 11, 0, 13, 14, 15, 16]],
    ['zeros on and above it', 'upper', -1, [0, 0, 0, 0, 5, 0, 0, 0, 9, 10, 0, 0, 13, 14, 15, 0]],
    ['zeros below the diagonal', 'lower', 0, [1, 2, 3, 4, 0, 6, 7, 8, 0, 0, 11, 12, 0, 0, 0, 16]],
    ['zeros on and below it', 'lower', 1, [0, 2, 3, 4, 0, 0, 7, 8, 0, 0, 0, 12, 0, 0, 0, 0]],
  ],
  (side, k, expected) => assertHolds(counting([4, 4]).fillTriangle(0, { side, k }), [4, 4], expected),
);

cases(
  [
    ['counts up in ones', 1, undefined, [1, 2, 3, 4, 5]],
    ['counts up in twos', 1, 2, [1, 3, 5, 7, 9]],
    ['counts up in threes', 1, 3, [1, 4, 7, 10, 13]],
    ['counts down from minus one', -1, -1, [-1, -2, -3, -4, -5]],
    ['counts down from nine', 9, -1, [9, 8, 7, 6, 5]],
  ],
  (start, step, expected) => assertHolds(nd.zeros([1, 5]).fillLinspace(start, step), [1, 5], expected),
);

for (const [along, from, reps, shape, expected] of [
  ['a new axis', [2, 2], [2, 1, 1], [2, 2, 2], [1, 2, 3, 4, 1, 2, 3, 4]],
  ['a unit axis', [2, 1, 2], [1, 3, 1], [2, 3, 2], [1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 3, 4]],
]) {
  test(`tiles along ${along}`, () => assertHolds(counting(from).tile(reps), shape, expected));
  test(`tiles into a target along ${along}`, () =>
    assertHolds(nd.zeros(shape).assign(counting(from)), shape, expected));
}

for (const [order, index] of Object.entries({ C: 2, F: 1 })) {
  const square = (third) => array([2, 2], [0, 10, third, 30], 'float32', order);
  test(`a flat index reads an array in ${order} order by rows`, () => assert.equal(square(20).item(index), 20));
  test(`a flat index writes an array in ${order} order by rows`, () =>
    assert.ok(square(-20).setItem(index, 20).equals(square(20))));
}

test('the first magnitude of at least three is found', () => assert.equal(counting([1, 5]).firstIndex('abs>=', 3), 2));

test('casts to the same dtype keep the values', () =>
  assertHolds(counting([2, 3]).astype('float64').astype('float64'), [2, 3], range(6, 1)));

test('an assigned scalar array fills the target', () => assertAll(filled([2, 2], 0).assign(filled([], 2)), [2, 2], 2));

test('the text has the elements in C order', () =>
  assert.equal(array([2, 2], [1.5, 2.5, 3, 4.5], 'float32').toString(), '[[1.5 2.5]\n [3.  4.5]]'));

test('a long copy equals its source', () => {
  const x = nd.linspace(1, 1000, 10000);
  const copy = x.copy();
  assert.deepEqual([copy.toTypedArray(), nd.sharesMemory(x, copy)], [x.toTypedArray(), false]);
});

test('an npy file of float32 is read', () => {
  const header = `${"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }".padEnd(117)}\n`;
  const start = Array.from(`\x93NUMPY\x01\x00\x76\x00${header}`, (letter) => letter.charCodeAt(0));
  const read = nd.readNpy(Uint8Array.of(...start, ...new Uint8Array(Float32Array.from(range(12)).buffer)));
  assert.equal(read.dtype, 'float32');
  assertHolds(read, [3, 4], range(12));
});

test('the deviation follows its definition with and without correction', () => {
  const sample = [0.2946, 0.2084, 0.0345, 0.7368];
  const mean = sample.reduce((sum, value) => sum + value) / 4;
  const squares = sample.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  for (const ddof of [0, 1]) {
    assert.ok(Math.abs(array([2, 2], sample).std({ ddof }) - Math.sqrt(squares / (4 - ddof))) < 1e-8);
  }
});

cases(
  [
    ['stats agree with the reductions', (x) => [x.min(), x.max(), x.mean(), x.std()], 1e-12],
    ['stats have the known values', () => [-119, 160, 51.328906, 52.385694], 1e-6],
  ],
  (expected, eps) => {
    const x = array([2, 4, 4, 4], MEASUREMENTS);
    const { min, max, mean, std, ...counts } = x.stats();
    assert.ok(nd.equals([min, max, mean, std], expected(x), { eps }));
    assert.deepEqual(counts, { zeros: 3, negatives: 7, positives: 118, infs: 0, nans: 0 });
  },
);

// Broadcasting, maps, sums and products

cases(
  [
    ['a row is added in place', [10, 5], [5]],
    ['a column is added in place', [5, 10], [5, 1]],
    ['a middle axis is stretched in place', [4, 12, 128, 128], [4, 1, 128, 128]],
    ['a last axis is stretched in place', [4, 128, 768], [4, 128, 1]],
  ],
  (shape, ones) => assertAll(filled(shape, 0).addi(filled(ones, 1)), shape, 1),
);

cases(
  [
    ['a column is added into an operand', [5, 10], [5, 1], 'C', undefined],
    ['a column is added into an operand in its dtype', [5, 10], [5, 1], 'C', 'float32'],
    ['a row is added into an operand in F order', [10, 5], [5], 'F', undefined],
  ],
  (shape, ones, order, dtype) => {
    const x = filled(shape, 0, order);
    x.add(filled(ones, 1, order), { dtype, out: x });
    assertAll(x, shape, 1);
  },
);

cases(
  [
    ['three arrays map into the first', 'C'],
    ['three arrays of mixed order map into the first', 'F'],
  ],
  (order) => {
    const arrays = [filled([3, 3], 1), filled([3, 3], 2, order), filled([3, 3], 3)];
    nd.map(arrays, (t, u, v) => t + u + v + 1, { out: arrays[0] });
    assertAll(arrays[0], [3, 3], 7);
  },
);

cases(
  [
    ['every pair of rows is equally far', [1, 2, 3, 1, 2, 3], [2, 3, 4, 2, 3, 4], Array(4).fill(1.73205)],
    ['a row is no distance from itself', [1, 2, 3, 2, 3, 4], [1, 2, 3, 2, 3, 4], [0, 1.73205, 1.73205, 0]],
  ],
  (a, b, expected) => assert.ok(nd.cdist(array([2, 3], a), array([2, 3], b)).equals(array([2, 2], expected))),
);

cases(
  [
    ['an empty array plus a row is empty', [0, 2], [1, 2]],
    ['a row plus an empty array is empty', [1, 2], [0, 2]],
  ],
  (a, b) =>
    assert.ok(
      filled(a, 0)
        .add(filled(b, 0))
        .sameLayout(filled([0, 2], 0)),
    ),
);

test('a vector is added to every row', () =>
  assertHolds(nd.zeros([2, 3]).addi(counting([3])), [2, 3], [1, 2, 3, 1, 2, 3]));

test('a sum of constants stretches a middle axis', () =>
  assertAll(filled([8, 8, 8], 1).add(filled([8, 1, 8], 2)), [8, 8, 8], 3));

test('a sum of counts stretches a middle axis', () => {
  const sums = [2, 4, 6, 5, 7, 9, 8, 10, 12, 14, 16, 18, 17, 19, 21, 20, 22, 24, 26, 28, 30, 29, 31, 33, 32, 34, 36];
  assertHolds(counting([3, 3, 3]).add(counting([3, 1, 3])), [3, 3, 3], sums);
});

test('a difference of F arrays goes into a C array', () => {
  const [x, y] = [array([2, 3], range(6, 1), 'float64', 'F'), array([1, 3], [5, 4, 3], 'float64', 'F')];
  for (const out of [nd.zeros([2, 3]), undefined]) assertHolds(x.subtract(y, { out }), [2, 3], [-4, -1, 2, -3, 0, 3]);
});

test('a map is given the index', () => {
  const x = nd.zeros([2, 2]);
  nd.map(x, (_, index) => index, { out: x });
  assertHolds(x, [2, 2], [0, 1, 2, 3]);
});

test('a sum of int64 stays int64', () => assert.deepEqual(counting([2, 2], 'int64').sum(0).tolist(), [4n, 6n]));

test('a sum over two middle axes in F order matches a loop over offsets', () => {
  const x = counting([1, 1, 4, 4, 4, 4], 'float64', 'F');
  const { data } = x.strided();
  const at = (summed, kept) => data[nd.shape.offset([0, 0, summed >> 2, summed % 4, kept >> 2, kept % 4], x.strides)];
  const sums = range(16).map((kept) => range(16).reduce((sum, summed) => sum + at(summed, kept), 0));
  assertHolds(x.sum([2, 3]), [1, 1, 4, 4], sums);
});

test('a column times a row is their table', () =>
  assertHolds(counting([4, 1]).matmul(counting([1, 4])), [4, 4], [1, 2, 3, 4, 2, 4, 6, 8, 3, 6, 9, 12, 4, 8, 12, 16]));

test('a row times a column is one element', () => assertHolds(counting([1, 4]).matmul(counting([4, 1])), [1, 1], [30]));

test('an edited column times its transpose is symmetric', () => {
  const w = counting([4, 1]).divide(10).setItem(0, 1);
  const expected = [1, 0.2, 0.3, 0.4, 0.2, 0.04, 0.06, 0.08, 0.3, 0.06, 0.09, 0.12, 0.4, 0.08, 0.12, 0.16];
  assert.ok(w.matmul(w.T).equals(array([4, 4], expected), { eps: 1e-15 }));
});

test('a distance along a unit axis is that of each pair', () =>
  assertHolds(nd.distance(counting([1, 4]), array([1, 4], [2, 3, 4, 5]), { axis: 0 }), [4], [1, 1, 1, 1]));
