import * as nd from 'ndlane';
import { assert, test } from './harness.js';

test('running totals flatten without an axis, and widen integers', () => {
  const a = nd.array(
    [
      [100, 100],
      [2, 3],
    ],
    { dtype: 'int8' },
  );
  assert.deepEqual(a.cumsum().tolist(), [100n, 200n, 202n, 205n]);
  assert.deepEqual(a.cumprod({ axis: 0, dtype: 'int32' }).tolist(), [
    [100, 100],
    [200, 300],
  ]);
  assert.deepEqual(a.T.cumsum({ axis: -1, dtype: 'int8' }).tolist(), [
    [100, 102],
    [100, 103],
  ]);
});

test('diff undoes cumsum along each axis of a large array, also in place', () => {
  const a = nd
    .arange(3 * 301 * 203)
    .remainder(17)
    .reshape([3, 301, 203])
    .astype('float32');
  for (const axis of [0, 1, 2]) {
    const out = a.copy();
    assert.equal(out.cumsum({ axis, out }), out);
    assert.ok(out.diff({ axis, prepend: 0 }).arrayEqual(a));
  }
});

test('diff takes its count as an option only', () => {
  assert.deepEqual(nd.diff([1, 4, 9, 16], { n: 2 }).tolist(), [2, 2]);
  assert.deepEqual(nd.diff([true, true, false], { append: [false] }).tolist(), [false, true, false]);
  assert.throws(() => nd.diff([1, 2], 2), { code: 'argument', message: /^diff: expected options/ });
  assert.throws(() => nd.diff([1, 2], { n: -1 }), { code: 'argument', message: /^diff: n must be/ });
  assert.throws(() => nd.diff(1), { code: 'index' });
});
