import * as nd from 'ndlane';
import { counting } from './arrays.js';
import { assert, test } from './harness.js';

const waves = (shape, dtype) => counting(shape).sin().multiply(50).abs().astype(dtype);
const alike = (a, b) => assert.deepEqual([a.dtype, a.shape, a.tobytes()], [b.dtype, b.shape, b.tobytes()]);

test('a fused chain has the bits of the separate calls, across dtypes and broadcasting', () => {
  const chain = (x, w, b) =>
    nd.where(x.greater(w), x.multiply(w).add(b).tanh(), b.astype('int16').clip(1, 9)).subtract([0.1, 0.2, 0.3]);
  for (const dtypes of [
    ['float32', 'float32', 'float32'],
    ['uint8', 'float16', 'int32'],
    ['bfloat16', 'int8', 'uint8'],
  ]) {
    const inputs = [waves([3, 301, 211], dtypes[0]).T, waves([3], dtypes[1]), waves([211, 1, 1], dtypes[2])];
    alike(nd.fuse(chain)(...inputs), chain(...inputs));
  }
});

test('a long chain over long runs has the bits of the separate calls, also in place', () => {
  const chain = (x, bytes, row) => {
    let y = x;
    for (let step = 1; step <= 7; step++) {
      y = nd.where(y.greater(step), y.subtract(bytes), y.astype('int16').add(step));
      if (step === 4) y = y.multiply(row);
    }
    return y.add(x);
  };
  for (const rows of [16, 528, 30_000, 30_011]) {
    for (const rowShape of [[1], [3]]) {
      nd.scope(() => {
        const inputs = [waves([rows, 3], 'float32'), waves([rows, 3], 'uint8'), waves(rowShape, 'float32').add(0.3)];
        const expected = chain(...inputs);
        alike(nd.fuse(chain)(...inputs), expected);
        alike(nd.fuse(chain)(...inputs, { out: inputs[0] }), expected);
      });
    }
  }
});

test('quick steps on floats keep their bits in registers, whether an operand is whole, a row or repeated', () => {
  const chain = (x, y) => {
    const centred = y.subtract(x.subtract(y).multiply(y).add(y).divide(y).add(y));
    return centred.maximum(y).multiply(y).add(y).minimum(y).subtract(x).abs().square().subtract(y).relu();
  };
  for (const dtype of ['float32', 'float64']) {
    for (const shape of [[150, 301], [301], [150, 1], []]) {
      nd.scope(() => {
        const inputs = [waves([150, 301], dtype).subtract(25), waves(shape, dtype).multiply(-1.7).add(40.1)];
        alike(nd.fuse(chain)(...inputs), chain(...inputs));
      });
    }
  }
});

test('a product and a sum in one pass are each rounded, also where the product is used again', () => {
  for (const chain of [(a, b) => b.add(a.multiply(b)), (a, b) => ((p) => p.add(p).subtract(p))(a.multiply(b))]) {
    const inputs = [waves([1001, 3], 'float32'), waves([3], 'float32').add(0.3)];
    alike(nd.fuse(chain)(...inputs), chain(...inputs));
  }
});

test('steps on small operands keep their bits, also where out overlaps them, and leave nothing behind', () => {
  const chain = (x, mean, spread) => {
    const root = spread.add(1).sqrt();
    return nd.where(mean.greater(9), x.subtract(mean.tanh()).divide(root), root.astype('int8')).astype(x.dtype);
  };
  for (const dtype of ['float32', 'float16', 'float64']) {
    for (const [shape, part] of [
      [[300, 37], ':, :1'],
      [[300, 37], '7'],
      [[300, 37], '7, 7'],
      [[60_000, 3], ':, :1'],
    ]) {
      nd.scope(() => {
        const x = waves(shape, dtype);
        const inputs = [x, x.slice(part), x.flip(0).slice(part)];
        const expected = chain(...inputs);
        alike(nd.fuse(chain)(...inputs), expected);
        assert.equal(nd.fuse((...operands) => chain(...operands).max())(...inputs), expected.max());
        const { liveBytes } = nd.memory();
        nd.fuse(chain)(...inputs, { out: x });
        assert.equal(nd.memory().liveBytes, liveBytes);
        alike(x, expected);
      });
    }
  }
});

test('small, plain arrays keep the bits of the separate calls, whichever steps share or overwrite a value', () => {
  const twice = (value, use) => use(value);
  const chains = [
    (a, b) => a.multiply(b).add(a).multiply(2).relu(),
    (a, b) => b.subtract(a.square()).multiply(a.add(1).maximum(b.negative())),
    (a, b) => twice(a.subtract(b), (gap) => gap.multiply(gap).add(gap)),
    (a, b) => twice(a.add(b), (sum) => sum.abs().subtract(sum.clip(9, 30).add(sum.negative()))),
    (a, b) => nd.subtract(1, a.add(b)).add(b.square().astype('int8').astype(a.dtype)).round(),
    (a, b) => a.add(b).add(3, { dtype: a.dtype }),
  ];
  for (const dtype of ['float32', 'float64', 'int16', 'float16']) {
    for (const size of [1, 37, 8192, 16_385, 32_769]) {
      for (const chain of chains) {
        nd.scope(() => {
          const buffer = waves([size + 1], dtype);
          const [a, b] = [buffer.slice('1:'), buffer.slice(':-1')];
          const [expected, original] = [chain(a, b), buffer.copy()];
          const { liveBytes } = nd.memory();
          nd.scope(() => alike(nd.fuse(chain)(a, b), expected));
          assert.equal(nd.fuse((x, y) => chain(x, y).min())(a, b), expected.min());
          assert.equal(nd.memory().liveBytes, liveBytes);
          alike(buffer, original);
          for (const out of [expected.zerosLike(), a]) assert.equal(nd.fuse(chain)(a, b, { out }), out);
          alike(a, expected);
        });
      }
    }
  }
});

test('a small chain refuses a bad out, and its traced values neither outlive it nor lose theirs', () => {
  const a = nd.array([1, 2]);
  let leaked;
  const step = nd.fuse((x) => {
    leaked = x.add(1);
    return leaked.square();
  });
  for (const out of [0, false, [0, 0], nd.zeros([3])]) assert.throws(() => step(a, { out }), { name: 'NdError' });
  assert.deepEqual(step(a).tolist(), [4, 9]);
  assert.throws(() => nd.fuse((x) => x.add(leaked))(a), { code: 'disposed' });
  const outer = nd.fuse((x) => {
    const next = x.add(1);
    return next.multiply(nd.fuse(() => next.square().negative().sum())());
  });
  assert.deepEqual(outer(a).tolist(), [-26, -39]);
});

test('a fused call allocates only its result, and with out nothing', () => {
  const x = waves([1 << 21], 'float32');
  const step = nd.fuse((a, b) => a.multiply(b).add(a).square().relu());
  const y = step(x, x);
  const before = nd.memory();
  assert.equal(step(y, 2, { out: y }), y);
  assert.deepEqual(nd.memory(), before);
  assert.equal(step(x, x).nbytes, nd.memory().liveBytes - before.liveBytes);
});

test('one reduction may end the chain', () => {
  const [a, b] = [
    nd.array([
      [1, 2],
      [3, 4],
    ]),
    [1, 1],
  ];
  const distance = (options) => nd.fuse((x, y) => x.subtract(y).square().sum(options));
  assert.equal(distance()(a, b), 14);
  assert.deepEqual(distance({ axis: 1, keepdims: true })(a, b).tolist(), [[1], [13]]);
  assert.deepEqual(distance(0)(a, b, { out: nd.zeros([2]) }).tolist(), [4, 10]);
  assert.equal(nd.fuse((x) => x.greater(1).sum())(a), 3);
});

test('captured values are current, numbers stay numbers, and fused functions nest', () => {
  let offset = nd.array([1, 2]);
  const inner = nd.fuse((x) => x.add(offset));
  const outer = nd.fuse((x, k) => inner(x).multiply(k + x.shape[0]));
  assert.deepEqual(outer([0, 0], 1).tolist(), [3, 6]);
  offset = nd.array([10, 20]);
  assert.deepEqual(outer([0, 0], 1).tolist(), [30, 60]);
});

test('an input that the function disposes is still read', () => {
  const shifted = nd.fuse((x) => nd.scope(() => x.add(nd.full([2], 5))));
  assert.deepEqual(shifted([1, 2]).tolist(), [6, 7]);
});

test('anything else on a traced value is refused by name', () => {
  const misuses = {
    get: (x) => x.get(0),
    data: (x) => x.data,
    tolist: (x) => x.tolist(),
    reshape: (x) => x.reshape([-1]),
    addi: (x) => x.addi(1),
    multiply: (x) => x.multiply(2, { out: nd.zeros([2]) }),
    subtract: (x) => x.subtract(x.mean()),
    add: (x) => x.add([1, 2, 3]).abs(),
    fuse: (x) => [x],
  };
  const a = nd.ones([2]);
  const { buffers } = nd.memory();
  for (const [name, misuse] of Object.entries(misuses)) {
    assert.throws(() => nd.scope(() => nd.fuse(misuse)(a)), { name: 'NdError', message: new RegExp(`^${name}: `) });
  }
  assert.deepEqual([a.tolist(), nd.memory().buffers], [[1, 1], buffers]);
});
