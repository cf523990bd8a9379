import * as nd from 'ndlane';
import { counting } from './arrays.js';
import { assert, test } from './harness.js';

const wave = (shape, dtype = 'float32') => counting(shape).multiply(1.7).sin().multiply(6).astype(dtype);

function assertClose(actual, expected, tolerance) {
  assert.deepEqual(actual.shape, expected.shape);
  assert.ok(nd.allclose(actual, expected, { rtol: tolerance, atol: tolerance / 100 }));
}

test('large and masked logits do not overflow', () => {
  for (const dtype of ['float32', 'float64']) {
    const x = nd.array([900, 900, 0, -Infinity], { dtype });
    assert.deepEqual(x.softmax().tolist(), [0.5, 0.5, 0, 0]);
    assertClose(x.logSoftmax(), nd.array([-Math.LN2, -Math.LN2, -900 - Math.LN2, -Infinity]), 1e-7);
    assert.ok(Math.abs(x.logsumexp() - 900 - Math.LN2) < 1e-4);
  }
});

test('softmax matches its formula on short, long, many and strided lines', () => {
  for (const shape of [
    [3001, 10],
    [37, 384],
    [2, 270001],
    [9001, 3],
  ]) {
    for (const axis of [0, -1]) {
      nd.scope(() => {
        const x = wave(shape);
        const powers = x.astype('float64').exp();
        const totals = powers.sum({ axis, keepdims: true });
        assertClose(x.softmax(axis), powers.divide(totals), 3e-6);
        assert.ok(x.logSoftmax({ axis }).subtract(powers.divide(totals).log()).abs().max() < 3e-6);
        assert.ok(x.logsumexp({ axis, keepdims: true }).subtract(totals.log()).abs().max() < 3e-6);
      });
    }
  }
});

test('layerNorm matches its formula, with scale, bias and eps', () => {
  for (const width of [10, 37, 384]) {
    const [x, scale] = [wave([301, width]), wave([width])];
    const exact = x.astype('float64');
    const spread = exact.var({ axis: -1, keepdims: true }).add(0.5).sqrt();
    const expected = exact
      .subtract(exact.mean({ axis: -1, keepdims: true }))
      .divide(spread)
      .multiply(scale)
      .add(20);
    const result = nd.layerNorm(x, { scale, bias: 20, eps: 0.5 });
    assert.equal(result.dtype, 'float32');
    assertClose(result, expected, 1e-6);
  }
  assertClose(nd.layerNorm([0, 0.002]), nd.array([-1, 1]).divide(Math.sqrt(11)), 1e-12);
});

test('the normalisations work in place, and return out', () => {
  for (const name of ['softmax', 'logSoftmax', 'layerNorm']) {
    const x = wave([200, 384]);
    const expected = x[name]();
    assert.equal(x[name]({ out: x }), x);
    assert.ok(x.arrayEqual(expected), name);
  }
});

test('half types keep their dtype, and integers give float64', () => {
  assert.equal(wave([2, 3], 'float16').softmax().dtype, 'float16');
  assert.equal(wave([2, 3], 'int8').layerNorm().dtype, 'float64');
  assert.equal(wave([2, 3], 'int8').logSoftmax({ dtype: 'float32' }).dtype, 'float32');
});

test('a bad normalisation is named, and writes nothing', () => {
  const [x, out] = [wave([2, 3]), nd.zeros([2, 3])];
  assert.throws(() => x.softmax({ axis: 2, out }), { code: 'index', message: /^softmax: axis 2/ });
  assert.throws(() => x.logSoftmax([0, 1]), { code: 'argument', message: /^logSoftmax: axis/ });
  assert.throws(() => x.layerNorm({ scale: [1, 2], out }), { code: 'shape', message: /^layerNorm: / });
  assert.throws(() => x.layerNorm({ eps: -1, out }), { code: 'argument' });
  assert.throws(() => x.layerNorm({ epsilon: 1 }), { code: 'argument', message: /unknown option/ });
  assert.equal(out.any(), false);
});
