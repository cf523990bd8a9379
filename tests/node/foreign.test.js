import assert from 'node:assert/strict';
import { test } from 'node:test';
import ndarray from 'ndarray';
import * as nd from 'ndlane';
import { Tensor } from 'onnxruntime-web';

const rowsOf = (scijs) =>
  Array.from({ length: scijs.shape[0] }, (_, i) => Array.from({ length: scijs.shape[1] }, (_, j) => scijs.get(i, j)));
const twelve = Array.from({ length: 12 }, (_, index) => index);

test('a scijs array comes in as a C-contiguous copy, whatever its layout and store', () => {
  for (const [data, dtype] of [
    [Float32Array.from(twelve), 'float32'],
    [Uint8ClampedArray.from(twelve), 'uint8'],
    [Buffer.from(twelve), 'uint8'],
    [BigInt64Array.from(twelve, BigInt), 'int64'],
    [twelve, 'float64'],
  ]) {
    const whole = ndarray(data, [3, 4]);
    const views = [
      whole,
      whole.transpose(1, 0),
      whole.step(-1, 2),
      whole.lo(1, 1).hi(2, 2),
      ndarray(data, [2, 3], [0, 1], 5),
    ];
    for (const scijs of views) {
      const a = nd.array(scijs);
      assert.deepEqual([a.dtype, a.tolist(), a.isCContiguous, a.writable], [dtype, rowsOf(scijs), true, true]);
      a.fill(99);
    }
    assert.equal(Number(whole.get(1, 1)), 5);
    assert.deepEqual([nd.array(whole.pick(1, 2)).shape, Number(nd.array(whole.pick(1, 2)).item())], [[], 6]);
    assert.deepEqual(nd.array(whole.hi(0, 4)).shape, [0, 4]);
  }
});

test('the options of array apply to a foreign object, and asarray takes one too', () => {
  const scijs = ndarray(Float32Array.from(twelve), [3, 4]).step(-1, 1);
  const a = nd.array(scijs, { dtype: 'int16', order: 'F' });
  assert.deepEqual([a.dtype, a.order, a.tolist()], ['int16', 'F', rowsOf(scijs)]);
  assert.deepEqual(nd.asarray(scijs).tolist(), rowsOf(scijs));
});

test('scijs works on our memory through strided()', () => {
  const a = nd.arange(12, { dtype: 'float32' }).reshape([3, 4]);
  for (const view of [a, a.T, a.slice('::-1, 1::2')]) {
    const { data, shape, stride, offset } = view.strided();
    const scijs = ndarray(data, shape, stride, offset);
    assert.deepEqual(rowsOf(scijs), view.tolist());
    assert.deepEqual(nd.array(scijs).tolist(), view.tolist());
    scijs.set(1, 1, -5);
    view.addi(1);
    assert.deepEqual([view.get(1, 1), scijs.get(1, 1)], [-4, -4]);
  }
});

test('a scijs layout that leaves its store is refused', () => {
  const data = new Float32Array(6);
  for (const scijs of [
    ndarray(data, [7]),
    ndarray(data, [3], [-1], 1),
    ndarray(data, [2], [0.5]),
    ndarray(data, [-1]),
  ]) {
    assert.throws(() => nd.array(scijs), { name: 'NdError', message: /^array: / });
  }
});

test('an ONNX Runtime tensor keeps its type and shape', () => {
  for (const type of 'bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64'.split(' ')) {
    const a = nd.array(new Tensor(type, [0, 1, 1, 0, 1, 0], [2, 3]));
    assert.deepEqual([a.dtype, a.shape, a.tolist().flat().map(Number)], [type, [2, 3], [0, 1, 1, 0, 1, 0]]);
  }
  const half = nd.array(new Tensor('float16', Uint16Array.of(0x3e00, 0xfc00)));
  assert.deepEqual([half.dtype, half.tolist()], ['float16', [1.5, -Infinity]]);
  assert.equal(nd.array(new Tensor('int64', [2n ** 63n - 1n], [])).item(), 2n ** 63n - 1n);
  assert.deepEqual(nd.array(new Tensor('float32', [], [0, 3])).shape, [0, 3]);
  assert.deepEqual(nd.array(new Tensor('bool', [true, false]), { dtype: 'float32' }).tolist(), [1, 0]);
});

test('ONNX Runtime takes our data', () => {
  const a = nd.arange(6, { dtype: 'float32' }).reshape([2, 3]);
  assert.deepEqual(nd.array(new Tensor(a.dtype, a.data, a.shape)).tolist(), a.tolist());
});

test('a tensor that we cannot take is named', () => {
  assert.throws(() => nd.array(new Tensor('string', ['a'])), { code: 'dtype', message: /string/ });
  assert.throws(() => nd.array(new Tensor('int4', new Uint8Array(1), [2])), { code: 'dtype', message: /int4/ });
  assert.throws(() => nd.array({ type: 'float32', dims: [2], data: new Int32Array(2) }), { code: 'dtype' });
  assert.throws(() => nd.array({ type: 'float32', dims: [3], data: new Float32Array(2) }), { code: 'shape' });
  const disposed = new Tensor('float32', [1]);
  disposed.dispose();
  assert.throws(() => nd.array(disposed), { code: 'argument', message: /^array: .*disposed/ });
});
