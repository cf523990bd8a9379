import * as nd from 'ndlane';
import { assert, refuses, test } from './harness.js';

const grid = (dtype = 'float64') => nd.arange(6, { dtype }).reshape([2, 3]);

test('the shape algebra gives plain numbers', () => {
  const { shape } = nd;
  assert.deepEqual([shape.strides([2, 3, 4]), shape.strides([2, 3, 4], 'F').join()], [[12, 4, 1], '1,2,6']);
  assert.deepEqual(shape.broadcast([3, 1], [4], [2, 1, 1]), [2, 3, 4]);
  assert.deepEqual([shape.indexToCoords(7, [2, 3, 4]), shape.coordsToIndex([0, 1, -1], [2, 3, 4])], [[0, 1, 3], 7]);
  assert.deepEqual([shape.offset([1, 2], [-3, 1]), shape.offsets([2, 2], [-3, 1])], [-1, [0, 1, -3, -2]]);
  assert.deepEqual(shape.tadOffsets([2, 3, 2], [1, 2, 6], [1]), [0, 6, 1, 7]);
  assert.deepEqual([shape.innerIndex(4, [2, 3], [2, 1]), shape.outerIndexes(1, [2, 3], [2, 1])], [1, [3, 4, 5]]);
  const classes = (extents) => Object.keys(shape).filter((name) => name.startsWith('is') && shape[name](extents));
  assert.deepEqual(classes([1, 1]).sort(), ['isRowVector', 'isScalar', 'isVector']);
  assert.deepEqual(classes([3]).sort(), ['isColumnVector', 'isVector']);
  assert.deepEqual(classes([0, 2]).sort(), ['isEmpty', 'isMatrix']);
});

test('the shape algebra names what it refuses', () => {
  refuses(() => nd.shape.broadcast([2, 3], [4]), 'shape', /^shape\.broadcast: shapes \[2, 3] and \[4]/);
  refuses(() => nd.shape.indexToCoords(6, [2, 3]), 'index', /index 6 is out of range for 6 elements/);
  refuses(() => nd.shape.isVector([1.5]), 'shape', /^shape\.isVector: /);
  refuses(() => nd.shape.offsets([2 ** 15, 2 ** 15], [0, 0]), 'memory', /^shape\.offsets: /);
  refuses(() => nd.shape.strides([2], 'C', 1), 'argument', /at most 2/);
});

test('a TAD is a view, however its axes are listed', () => {
  const a = nd.arange(12).reshape([2, 2, 3]);
  const { liveBytes } = nd.memory();
  const [listed, all] = [a.tad(1, [2, 0]), a.tads([0, -1])];
  assert.ok(nd.memory().liveBytes <= liveBytes);
  assert.deepEqual([listed.toString(), all.length, a.tadCount([0, 2])], ['[[ 3.  4.  5.]\n [ 9. 10. 11.]]', 2, 2]);
  all[1].fill(-1);
  assert.deepEqual([listed.max(), a.get(1, 1, 0)], [-1, -1]);
  refuses(() => a.tad(2, [0, 2]), 'index', /^tad: index 2 is out of range for 2 TADs/);
  refuses(() => a.tad(0), 'argument', /^tad: axes must be/);
  refuses(() => nd.broadcastTo(1, [2 ** 30, 1]).tads([1]), 'memory', /^tads: /);
});

test('a descriptor comes back over bytes, data or values', () => {
  for (const dtype of ['int8', 'uint16', 'int64', 'float16', 'bfloat16', 'float32', 'bool']) {
    const a = grid().astype(dtype);
    const bytes = a.tobytes();
    for (const data of [a, a.data, a.toTypedArray(), a.tolist(), bytes, bytes.buffer, new DataView(bytes.buffer)]) {
      const restored = nd.fromShapeInfo(a.shapeInfo(), data);
      assert.ok(restored.sameLayout(a) && restored.arrayEqual(a) && !nd.sharesMemory(a, restored), dtype);
    }
  }
  assert.deepEqual(nd.fromShapeInfo(BigInt64Array.of(1n, 2n, 2n, 8192n, 2n, 99n), grid('uint8')).tolist(), [0, 2]);
});

test('a descriptor that does not fit its data is refused', () => {
  refuses(() => nd.fromShapeInfo([1, 3, 2, 8192, 2, 99], [1, 2, 3, 4]), 'index', /outside a buffer of 4 elements/);
  refuses(() => nd.fromShapeInfo([1, 1, 1, 8192, 1, 99], new Uint8Array(5)), 'shape', /5 bytes/);
  refuses(() => nd.fromShapeInfo([1, 2 ** 32 + 1, 1, 8192, 1, 99], [1]), 'shape', /limit/);
  refuses(() => nd.fromShapeInfo([1, 0.5, 1, 8192, 1, 99], [1]), 'argument', /info must be a list/);
});

test('flattenAll walks each input in the order, and promotes', () => {
  const parts = [grid('int8').T, nd.array(7, { dtype: 'float32' }), [[8, 9]]];
  assert.deepEqual(nd.flattenAll(parts).toTypedArray(), Float32Array.of(0, 3, 1, 4, 2, 5, 7, 8, 9));
  assert.deepEqual(nd.flattenAll(parts, { order: 'F' }).tolist(), [0, 1, 2, 3, 4, 5, 7, 8, 9]);
  refuses(() => nd.flattenAll([]), 'argument', /^flattenAll: /);
});

test('equals has a tolerance of 1e-5 unless told', () => {
  const a = nd.array([1, 2]);
  assert.deepEqual([a.equals([1, 2.000009]), a.equals([1, 2.00002]), a.equals([[1, 2]])], [true, false, false]);
  assert.deepEqual([a.equals([1, 2.5], { eps: 0.5 }), nd.equals([NaN], [NaN])], [true, false]);
});

test('each condition has its name', () => {
  const a = nd.array([2, -3, NaN, 1, Infinity, 3, -2, 2.000001, -1]);
  const ends = (...query) => `${a.firstIndex(...query)} ${a.lastIndex(...query)}`;
  const comparisons = { '==': '0 0', '!=': '1 8', '<': '1 8', '<=': '0 8', '>': '4 7', '>=': '0 7' };
  const sizes = { 'abs<': '3 8', 'abs<=': '0 8', 'abs>': '1 7', 'abs>=': '0 7', near: '0 7', far: '1 8' };
  for (const [name, expected] of Object.entries({ ...comparisons, ...sizes })) assert.equal(ends(name, 2), expected);
  assert.deepEqual([ends('nan'), ends('inf'), ends('finite'), ends('nonfinite')], ['2 2', '4 4', '0 8', '2 4']);
  assert.deepEqual([ends('near', 2, { eps: 0 }), ends('==', 9)], ['0 0', '-1 -1']);
});

test('a search along an axis gives int32 places', () => {
  assert.deepEqual(grid().lastIndex('<', 2, { axis: 1 }).toTypedArray(), Int32Array.of(1, -1));
  assert.deepEqual(grid().firstIndex('finite', { axis: 0 }).tolist(), [0, 0, 0]);
  assert.deepEqual(grid().firstIndex('nan', undefined, { axis: -1 }).tolist(), [-1, -1]);
  refuses(() => grid().firstIndex('>'), 'argument', /^firstIndex: this condition needs a value/);
  refuses(() => grid().lastIndex('=', 1), 'argument', /^lastIndex: condition must be one of '=='/);
});

test('stats survive a large mean, and count what is not finite', () => {
  const a = nd.array([30000, 30001, NaN, 30002, -Infinity, 30003], { dtype: 'float32' });
  const moments = { min: 30000, max: 30003, mean: 30001.5, std: Math.sqrt(1.25) };
  assert.deepEqual(a.stats(), { ...moments, zeros: 0, negatives: 1, positives: 4, infs: 1, nans: 1 });
  assert.equal(nd.full([100001], 0.7).stats().std, 0);
});

test('stats have the same bits on one thread as on all', () => {
  const a = nd.arange(1e6).sin().reshape([1000, 1000]).slice('::-1, 1:').T;
  const [onAll, { threads }] = [a.stats(), nd.info()];
  nd.setThreads(1);
  const onOne = a.stats();
  nd.setThreads(threads);
  assert.deepEqual(onAll, onOne);
  assert.ok(Math.abs(onAll.std - a.std()) < 1e-12);
});

test('fills write through a view, and return it', () => {
  const a = nd.zeros([3, 4], { dtype: 'int64' });
  const view = a.slice('::2, ::-2');
  assert.equal(view.fillLinspace(2n ** 62n, -1n), view);
  assert.deepEqual(a.slice(2).tolist(), [0n, 2n ** 62n - 3n, 0n, 2n ** 62n - 2n]);
  assert.equal(view.setIdentity().fillTriangle(7), view);
  assert.equal(a.toString(), '[[0 7 0 1]\n [0 0 0 0]\n [0 1 0 0]]');
  refuses(() => nd.setIdentity([[1]]), 'argument', /^setIdentity: expected an NDArray/);
  refuses(() => a.fillTriangle(0, { side: 'u' }), 'argument', /side must be one of 'upper', 'lower'/);
});

test('map gives each dtype its own kind of value, and casts the results', () => {
  const seen = [];
  const arrays = [nd.array([true]), nd.array([5n]), nd.array([0.5], { dtype: 'float16' }), 7];
  nd.map(arrays, (...args) => seen.push(args));
  assert.deepEqual(seen, [[true, 5n, 0.5, 7, 0]]);
  const results = (dtype) => nd.map(nd.zeros([4]), (_, i) => [-1.5, true, 1e30, 3n][i], { dtype }).tolist();
  assert.deepEqual(results('uint8'), [0, 1, 255, 3]);
  assert.deepEqual(results('int64'), [-1n, 1n, 2n ** 63n - 1n, 3n]);
  assert.equal(grid('int16').map((x) => x).dtype, 'int16');
});

test('a callback that throws passes on its error, and map leaves nothing behind', () => {
  const [a, error] = [grid(), new Error('mine')];
  const { buffers } = nd.memory();
  const failing = (x) => {
    if (x === 4) throw error;
    return 9;
  };
  assert.throws(
    () => nd.map([a, [1, 2, 3]], failing, { out: a }),
    (thrown) => thrown === error,
  );
  refuses(() => nd.map(a, () => 'text', { out: a }), 'dtype', /^map: the function must give a number.*'text'/);
  assert.ok(nd.memory().buffers <= buffers);
  assert.ok(a.equals(grid()));
});

test('a callback may call ndlane, and change or dispose the arrays', () => {
  const [a, b] = [nd.arange(3), nd.arange(3)];
  const meddling = (x, y) => {
    a.dispose();
    b.fill(100);
    return x + y + nd.map(nd.ones([2]), (one) => one).sum();
  };
  assert.deepEqual(nd.map([a, b], meddling).tolist(), [2, 4, 6]);
  refuses(() => b.map(() => nd.zeros([-1])), 'shape', /^zeros: /);
  refuses(() => b.map(() => b.dispose() ?? 1, { out: b }), 'disposed', /^map: /);
});

test('map checks its arguments before any call', () => {
  const never = () => assert.fail('called');
  refuses(() => nd.map([grid(), [1, 2]], never), 'shape', /^map: shapes/);
  refuses(() => nd.map([], never), 'argument', /at least one array/);
  refuses(() => nd.map(grid(), never, { out: nd.broadcastTo(0, [2, 3]) }), 'argument', /read-only/);
  refuses(() => nd.map(grid(), never, { dtype: 'float32', out: grid('int8') }), 'dtype', /same_kind/);
  refuses(() => nd.map(grid(), 3), 'argument', /expected a function/);
});

test('a bias finds axis 1 at every rank, and so does its gradient', () => {
  assert.deepEqual(
    nd
      .biasAdd(nd.zeros([1, 2, 2]), [10, 20], { format: 'NCHW' })
      .ravel()
      .tolist(),
    [10, 10, 20, 20],
  );
  const gradient = (format) => nd.biasAddGrad(nd.arange(16).reshape([2, 2, 2, 2]), { format }).tolist();
  assert.deepEqual([...gradient('NCHW'), ...gradient('NHWC')], [44, 76, 56, 64]);
});
