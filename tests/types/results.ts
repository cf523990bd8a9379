// Holds the types of results. It is only compiled, by tests/node/types.test.js.

import * as nd from 'ndlane';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** Compiles only if the value has exactly the type `Expected`. */
declare function is<Expected>(): <Actual>(
  value: Actual & (Same<Actual, Expected> extends true ? unknown : never),
) => void;

const single = nd.zeros([2, 3], { dtype: 'float32' });
const bytes = nd.array(new Uint8Array(6), { shape: [2, 3] });
const big = nd.array([1n, 2n]);
const isSingle = is<nd.NDArray<'float32'>>();
const isDouble = is<nd.NDArray<'float64'>>();
const isIndex = is<nd.NDArray<'int32'>>();

isSingle(single);
isDouble(nd.array([[1, 2]]));
isDouble(nd.arange(5));
is<Float32Array>()(single.data);
is<Float32Array>()(single.T.reshape([-1]).slice('1:').copy().data);
is<BigInt64Array>()(big.data);
is<Float32Array<ArrayBuffer>>()(single.astype('float16').toTypedArray());
is<number>()(single.get(0, 0));
is<bigint>()(big.get(0));
is<boolean>()(single.less(1).item());

is<number>()(single.sum());
is<number>()(single.greater(0).sum());
is<number>()(nd.std(bytes, { ddof: 1 }));
is<bigint>()(big.sum());
is<number>()(big.argmax());
is<boolean>()(single.any());
isSingle(single.sum(0));
isSingle(single.mean({ axis: [0, 1] }));
isSingle(single.max({ keepdims: true }));
isSingle(bytes.mean({ axis: 0, dtype: 'float32' }));
isIndex(single.argmax(1));
is<nd.NDArray<'uint64'>>()(bytes.sum(0));

isSingle(single.add(1).multiply([1, 2, 3]).exp().relu());
isSingle(nd.subtract(1, single));
isSingle(single.add(bytes));
isSingle(single.clip(0, null));
isSingle(nd.where(bytes, single, 0));
isSingle(bytes.divide(255, { dtype: 'float32' }));
isSingle(bytes.add(1, { out: single }));
isSingle(single.addi(1).fill(0));
isSingle(nd.biasAdd(single, [1, 2, 3]));
isSingle(nd.concatenate([single, single]));
isSingle(single.matmul(single.T).softmax().sort());
isSingle(nd.cdist(single, single));
isSingle(single.take([0]));
isIndex(single.topk(1).indices);
isDouble(bytes.divide(255));
isDouble(single.add(nd.zeros([3])));
is<nd.NDArray<'bool'>>()(single.equal(bytes));

const step = nd.fuse((x, w) => x.multiply(w));
is<nd.NDArray>()(step(single, 2));
isSingle(step(single, 2, { out: single }));
isSingle(nd.scope(() => single.abs()));

export const anyArray: nd.NDArray = single;

export function disposes(): void {
  using scratch = nd.zeros([2]);
  for (const row of scratch) isDouble(row);
}

// @ts-expect-error: the check itself can fail
isDouble(single);
// @ts-expect-error: no such option
single.sum({ axes: 0 });
// @ts-expect-error: no such dtype
single.astype('float');
// @ts-expect-error: an axis does not stand for these options
single.norm(1);
// @ts-expect-error: the declared type of a variable does not choose the dtype
export const wrong: nd.NDArray<'int8'> = nd.zeros([2]);

isSingle(single.tad(0, [1]));
is<nd.NDArray<'float32'>[]>()(single.tads(0));
isSingle(nd.flattenAll([single, single.T]));
isSingle(single.fillLinspace(0).setIdentity());
is<number>()(single.firstIndex('>', 0));
is<number>()(nd.lastIndex(single, 'nan'));
isIndex(single.firstIndex('nan', { axis: 0 }));
isIndex(single.lastIndex('near', 1, { axis: 0, eps: 0.1 }));
is<number[]>()(nd.shape.strides(single.shape, 'F'));
isSingle(single.map((x, index) => x + index));
isSingle(nd.map([single, single], (x, y, index) => x * y + index));
isIndex(nd.map([single, big], (x, y) => x + Number(y * 2n), { dtype: 'int32' }));
