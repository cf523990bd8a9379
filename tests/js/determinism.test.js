import * as nd from 'ndlane';
import { assert, test } from './harness.js';

function crc32(pieces) {
  let crc = ~0;
  for (const bytes of pieces) {
    for (const byte of bytes) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
  }
  return ~crc >>> 0;
}

// tests/suite/engine/determinism.rs has the same number, which ties every host to the native build.
test('one thread and many give the bits of the native build', () => {
  for (const threads of [1, nd.info().threads]) {
    nd.setThreads(threads);
    const a = nd
      .arange(601 * 401, { dtype: 'float32' })
      .multiply(0.37)
      .sin()
      .reshape([601, 401]);
    const tall = nd.arange(240_000, { dtype: 'float32' }).sin().add(0.5).reshape([40_000, 6]);
    const results = [
      a.sum([0, 1]),
      a.sum(0),
      a.mean(1),
      a.std(0),
      a.argmax(0),
      a.T.exp(),
      a.add(a.max(0)),
      tall.var(0),
    ];
    assert.equal(crc32(results.map((result) => result.tobytes())), 2003271933);
  }
});

test('the address of an array makes no difference to its bits', () => {
  const values = nd.arange(5000, { dtype: 'float32' }).sin();
  for (let shift = 1; shift < 17; shift++) {
    const moved = nd
      .zeros([5000 + shift], { dtype: 'float32' })
      .slice([shift])
      .assign(values);
    assert.deepEqual(
      [moved.sum(), moved.std(), moved.exp().tobytes()],
      [values.sum(), values.std(), values.exp().tobytes()],
    );
  }
});
