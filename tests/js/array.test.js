import * as nd from 'ndlane';
import { DTYPES } from './arrays.js';
import { assert, refusal, test } from './harness.js';

const element = (dtype, value) => (dtype === 'bool' ? value !== 0 : /int64/.test(dtype) ? BigInt(value) : value);

test('every dtype goes in and comes out, by list, element and bytes', () => {
  for (const dtype of DTYPES) {
    const a = nd.array(
      [
        [0, 1],
        [2, 3],
      ],
      { dtype },
    );
    assert.deepEqual(
      a.tolist().flat(),
      [0, 1, 2, 3].map((value) => element(dtype, value)),
    );
    assert.equal(a.set(0, 0, 5).get(0, 0), element(dtype, 5));
    assert.equal(a.T.setItem(1, 0).item(-3), element(dtype, 0));
    const back = nd.fromBytes(a.tobytes({ order: 'F' }), { dtype, shape: [2, 2], order: 'F' });
    assert.deepEqual([back.tolist(), back.order, back.nbytes], [a.tolist(), 'F', a.data.byteLength]);
  }
});

test('bytes go in and come out whole, however the two sides are aligned', () => {
  const source = Uint8Array.from({ length: 70_009 }, (_, index) => index % 251);
  const whole = nd.array(source);
  for (const start of [0, 1, 4, 7]) {
    for (const length of [4095, 4096, 32_768, 70_001]) {
      const part = source.subarray(start, start + length);
      for (const copy of [nd.array(part).data, whole.slice([start, start + length]).tobytes()]) {
        assert.ok(copy.length === length && copy.every((byte, index) => byte === part[index]));
      }
    }
  }
});

test('data has the dtype of its values, and flat data is read in the order', () => {
  const sources = [
    1,
    true,
    1n,
    [1, true],
    [true],
    [1n, 2],
    [2n ** 63n],
    [1n, 0.5],
    [],
    Uint8ClampedArray.of(1),
    [Int8Array.of(1)],
  ];
  const dtypes = 'float64 bool int64 float64 bool int64 uint64 float64 float64 uint8 int8'.split(' ');
  assert.deepEqual(
    sources.map((source) => nd.array(source).dtype),
    dtypes,
  );
  assert.deepEqual(nd.array([1, 2, 3, 4], { shape: [2, 2], order: 'F' }).tolist(), [
    [1, 3],
    [2, 4],
  ]);
  assert.deepEqual(nd.array([nd.arange(2), [5, 6]]).tolist(), [
    [0, 1],
    [5, 6],
  ]);
  assert.deepEqual(nd.array([2n ** 63n - 1n, -(2n ** 63n), 3]).tolist(), [2n ** 63n - 1n, -(2n ** 63n), 3n]);
});

test('array copies, and asarray does not', () => {
  const a = nd.arange(3);
  const [copy, view] = [nd.array(a), nd.asarray(a)];
  assert.deepEqual([nd.sharesMemory(a, copy), nd.sharesMemory(a, view), view === a], [false, true, false]);
});

test('ragged, cyclic and foreign lists are refused', () => {
  const [cyclic, mixed] = [[], [nd.zeros([1])]];
  cyclic.push(cyclic);
  mixed.push(mixed);
  for (const list of [[[1], [2, 3]], [[1], 2], [1, [2]], cyclic, mixed]) {
    assert.throws(() => nd.array(list), refusal('shape', /^array: /));
  }
  assert.throws(() => nd.array([1, '2']), refusal('dtype', /not '2'/));
  assert.throws(() => nd.array([300], { dtype: 'uint8' }), refusal('dtype', /300 is out of range for uint8/));
});

test('ranks 0 and 32 and empty arrays work', () => {
  assert.deepEqual([nd.array(3).add(1).tolist(), nd.array(3).shape], [4, []]);
  assert.equal(nd.ones(Array(32).fill(1)).add(1).sum(), 2);
  assert.throws(() => nd.ones(Array(33).fill(1)), refusal('shape', /33 axes/));
  const empty = nd.zeros([0, 3]);
  assert.deepEqual([empty.add([1, 2, 3]).shape, empty.data.length, empty.T.tolist()], [[0, 3], 0, [[], [], []]]);
});

test('a view has its layout, which cannot be changed from outside', () => {
  const view = nd.zeros([2, 3, 4], { dtype: 'int16' }).T;
  const { shape, strides, ndim, size, itemsize, order, ews, isCContiguous, isFContiguous, writable } = view;
  assert.deepEqual(
    [shape, strides, ndim, size, itemsize, order, ews, isCContiguous, isFContiguous, writable],
    [[4, 3, 2], [1, 4, 12], 3, 24, 2, 'F', 1, false, true, true],
  );
  assert.throws(() => view.shape.push(1), TypeError);
});

test('data and strided show the elements in place, both ways', () => {
  const a = nd.zeros([3, 2], { dtype: 'float32' });
  a.slice('1:').data.set([1, 2, 3, 4]);
  assert.deepEqual(a.addi(1).data, Float32Array.of(1, 1, 2, 3, 4, 5));
  assert.throws(() => a.T.data, refusal('argument', /strided\(\).*toTypedArray\(\)/));
  const { data, shape, stride, offset } = a.slice('::-1, 1').strided();
  assert.deepEqual([shape, stride, data[offset], data[offset + 2 * stride[0]]], [[3], [-2], 5, 1]);
});

test('toTypedArray has a buffer of its own', () => {
  const copy = nd.array([1.5, 2], { dtype: 'float16' }).toTypedArray();
  assert.deepEqual(
    [copy, copy.buffer instanceof ArrayBuffer, copy.buffer.byteLength],
    [Float32Array.of(1.5, 2), true, 8],
  );
});

test('slices take integers, null, lists and strings', () => {
  const a = nd.arange(24).reshape([2, 3, 4]);
  assert.deepEqual(a.slice(-1, [null, null, -2], '1:3').tolist(), [
    [21, 22],
    [13, 14],
  ]);
  assert.deepEqual(a.slice('..., 0', null).shape, [2, 3, 1]);
  assert.deepEqual(
    [...a].map((row) => row.get(0, 0)),
    [0, 12],
  );
  for (const spec of [2, 0.5, undefined, [0, 1, 1, 1]])
    assert.throws(() => a.slice(spec), refusal('index', /^slice: /));
});

test('only an array of one element is a number', () => {
  assert.equal(nd.array([[2]]) * 3, 6);
  assert.throws(() => nd.zeros([2]) + 1, refusal('shape', /is not one number/));
});

test('scalars and lists are weak, and typed arrays are not', () => {
  const [single, bytes] = [nd.ones([2], { dtype: 'float32' }), nd.ones([2], { dtype: 'uint8' })];
  const results = [
    single.subtract([0.5, 2]),
    single.add(Float64Array.of(1)),
    bytes.add(2),
    bytes.add(0.5),
    bytes.add(-0),
    nd.add(1, [2]),
  ];
  assert.deepEqual(
    results.map(({ dtype }) => dtype),
    ['float32', 'float64', 'uint8', 'float64', 'float64', 'float64'],
  );
  assert.throws(() => bytes.add(256), refusal('dtype', /^add: 256 is out of range for uint8/));
  assert.deepEqual(bytes.add(256, { out: single }).tolist(), [257, 257]);
  assert.deepEqual(bytes.divide(4, { dtype: 'float32' }).data, Float32Array.of(0.25, 0.25));
});

test('small plain arrays give what the general path gives', () => {
  const outcome = (call) => {
    try {
      const { dtype, shape, strides, order, ews, isFContiguous, writable } = call();
      return [dtype, shape, strides, order, ews, isFContiguous, writable, call().tolist()];
    } catch (error) {
      return error.message;
    }
  };
  for (const dtype of DTYPES) {
    const rows = nd.arange(24).astype(dtype).reshape([4, 6]);
    for (const a of [rows, rows.slice('2:'), rows.slice('1:2').T, rows.broadcastTo([4, 6]), rows.slice(1, 1)]) {
      for (const name of [
        'add',
        'divide',
        'maximum',
        'power',
        'less',
        'greater',
        'bitwiseXor',
        'leftShift',
        'floorDivide',
      ]) {
        for (const b of [a, a.flip().copy(), 0.1, 3, 300, -1, -0, 255, -129, 2 ** 31, -(2 ** 31), NaN]) {
          // Options, even none, take the general path.
          assert.deepEqual(
            outcome(() => a[name](b)),
            outcome(() => a[name](b, {})),
          );
        }
      }
      for (const name of ['negative', 'sqrt', 'floor'])
        assert.deepEqual(
          outcome(() => a[name]()),
          outcome(() => a[name]({})),
        );
      assert.deepEqual(
        outcome(() => a.copy()),
        outcome(() => a.copy({ order: 'C' })),
      );
      for (const to of [...DTYPES, 'float128'])
        assert.deepEqual(
          outcome(() => a.astype(to)),
          outcome(() => a.astype(to, { order: 'C' })),
        );
    }
  }
});

test('a small plain array reduces to the bits of the general path', () => {
  for (const dtype of ['float32', 'float64', 'float16', 'int32']) {
    for (const size of [1, 3, 16, 67, 1000, 32_767, ...[12, 14, 15, 16, 17].flatMap((n) => [2 ** n, 2 ** n + 1])]) {
      const plain = nd.arange(size).sin().multiply(100).astype(dtype);
      const spoilt = nd.where(nd.arange(size).equal(size >> 1), NaN, plain);
      for (const a of [plain, spoilt, nd.full([size], -0, { dtype })]) {
        for (const name of ['sum', 'mean', 'min', 'max', 'var', 'std', 'argmin', 'argmax', 'norm', 'any']) {
          assert.ok(Object.is(a[name](), a[name]({})), `${name} of ${size} ${dtype}`);
        }
      }
    }
  }
});

test('out is returned, and may be a view', () => {
  const a = nd.zeros([2, 2]);
  const column = a.slice(':, 1');
  assert.equal(nd.subtract(10, [1, 2], { out: column }), column);
  assert.equal(a.sum({ axis: 0, out: column }), column);
  assert.deepEqual(a.tolist(), [
    [0, 0],
    [0, 17],
  ]);
  assert.throws(() => a.add(1, { out: [0, 0] }), refusal('argument', /out must be an NDArray/));
});

test('a whole reduction gives a bigint only for 64-bit integers', () => {
  const sums = [[true, true], Int32Array.of(1, 1), [1n, 1n]].map((values) => nd.sum(values));
  assert.deepEqual([sums, nd.argmax([1n, 2n]), nd.sum([1], { keepdims: true }).shape], [[2, 2, 2n], 1, [1]]);
});

test('errors name the operation and the cause', () => {
  const a = nd.zeros([2, 3]);
  const message = 'add: shapes [2, 3] and [4] do not broadcast (axis -1: 3 vs 4)';
  assert.throws(() => a.add(nd.zeros([4])), refusal('shape', message));
  assert.throws(() => a.sum(2), refusal('index', /^sum: axis 2 is out of range/));
  assert.throws(() => a.sum({ keepDims: true }), refusal('argument', /did you mean 'keepdims'/));
  assert.throws(() => a.sum(0, true), refusal('argument', /^sum: takes at most 1 argument, not 2/));
  assert.throws(() => a.norm(1), refusal('argument', /^norm: expected options/));
  assert.throws(() => a.astype('float'), refusal('dtype', /not 'float'$/));
  assert.throws(() => nd.zeros([2, -1]), refusal('shape', /not \[2, -1\]$/));
  assert.throws(() => new nd.NDArray([1]), nd.NdError);
  assert.equal(a.addi(1).sum(), 6);
});

test('a list that calls ndlane while it is read cannot corrupt the call', () => {
  const a = nd.zeros([2, 3]);
  const axes = Object.defineProperty([0], 0, { get: () => a.dispose() ?? 0 });
  assert.throws(() => a.sum(axes), refusal('argument', /while it was being read/));
});

test('concatenate and stack promote, and name shapes that differ', () => {
  const [a, b] = [nd.arange(4, { dtype: 'int8' }).reshape([2, 2]), nd.ones([2, 1], { dtype: 'float32' })];
  assert.deepEqual(nd.concatenate([a.T, b], -1).data, Float32Array.of(0, 2, 1, 1, 3, 1));
  assert.deepEqual(nd.concatenate([a.T, b], { axis: null }).tolist(), [0, 2, 1, 3, 1, 1]);
  assert.deepEqual(nd.stack([a, a.T], 2).tolist(), [
    [
      [0, 0],
      [1, 2],
    ],
    [
      [2, 1],
      [3, 3],
    ],
  ]);
  assert.throws(() => nd.concatenate([a, b]), refusal('shape', /\[2, 2\] and \[2, 1\]/));
});

test('large planes stack to channels in C order', () => {
  const plane = nd.arange(5000).astype('int16').reshape([50, 100]);
  const image = nd.stack([plane, plane.flip(), plane.astype('uint8')], -1);
  assert.deepEqual([image.shape, image.strides], [[50, 100, 3], nd.zeros([50, 100, 3]).strides]);
  assert.deepEqual(
    image.flatten().tolist(),
    Array.from({ length: 5000 }, (_, index) => [index, 4999 - index, index % 256]).flat(),
  );
});

test('a join casts to its dtype only within a kind', () => {
  assert.throws(() => nd.concatenate([nd.ones([2])], { dtype: 'int32' }), { code: 'dtype', message: /same_kind/ });
  assert.throws(() => nd.stack([[0.5]], { dtype: 'uint8' }), { code: 'dtype', message: /same_kind/ });
  assert.deepEqual(nd.concatenate([[1], Uint16Array.of(2)], { dtype: 'uint8' }).data, Uint8Array.of(1, 2));
});

test('an operation that takes bool as int8 refuses to compute in bool', () => {
  const [flags, asBool] = [nd.array([true]), { dtype: 'bool' }];
  for (const name of ['power', 'rightShift', 'floorDivide']) {
    assert.equal(flags[name](flags).dtype, 'int8');
    assert.throws(() => flags[name](flags, asBool), { code: 'dtype' });
  }
  assert.throws(() => flags.square(asBool), { code: 'dtype' });
});

test('a list of typed arrays is a matrix, whether or not they are alike', () => {
  const room = Int16Array.of(1, 2, 3, 4, 5);
  const alike = nd.array([room.subarray(3), room.subarray(1, 3), Int16Array.of(-6, 7)]);
  assert.deepEqual([alike.shape, alike.data], [[3, 2], Int16Array.of(4, 5, 2, 3, -6, 7)]);
  assert.deepEqual(nd.array([alike.data, alike.data]).slice(1).data, alike.data);
  assert.deepEqual(nd.array([Uint8Array.of(200), Int8Array.of(-1)]).data, Int16Array.of(200, -1));
  assert.deepEqual(nd.array([Float32Array.of(1), [2]]).tolist(), [[1], [2]]);
  assert.deepEqual(nd.array([new Float32Array(0), new Float32Array(0)]).shape, [2, 0]);
  assert.throws(() => nd.array([room, room.subarray(1)]), { code: 'shape', message: /^array: shapes/ });
});

test('small arrays are written in place or to out, whatever overlaps', () => {
  for (const dtype of ['float32', 'float64', 'int16']) {
    for (const length of [1, 5, 16, 37]) {
      for (const shifts of [
        [0, 0],
        [0, 1],
        [-1, 0],
        [length, -length],
        [length - 1, 1 - length],
      ]) {
        const room = nd.arange(3 * length).astype(dtype);
        const [a, b, out] = [...shifts, 0].map((shift) => room.slice([length + shift, 2 * length + shift]));
        const expected = room.tolist();
        expected.splice(length, length, ...a.tolist().map((value, index) => value + b.get(index)));
        assert.equal(nd.add(a, b, { out }), out);
        assert.deepEqual(room.tolist(), expected);
        expected.splice(length, length, ...out.tolist().map((value, index) => 2 * (value - b.get(index))));
        assert.equal(out.subi(b).muli(2), out);
        assert.deepEqual(room.tolist(), expected);
        expected.splice(length, length, ...a.tolist().map(Math.abs));
        assert.equal(a.abs({ out }), out);
        assert.deepEqual(room.tolist(), expected);
      }
    }
  }
  const [ones, whole] = [nd.ones([4]), nd.ones([4], { dtype: 'int32' })];
  assert.throws(() => ones.broadcastTo([4]).addi(1), { message: /^addi: .*read-only/ });
  assert.throws(() => whole.divi(whole), { code: 'dtype' });
  assert.deepEqual([ones.sum(), whole.sum()], [4, 4]);
});
