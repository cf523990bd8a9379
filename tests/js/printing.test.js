// scripts/printing_fixture.py writes the fixture, and describes its lines.

import * as nd from 'ndlane';
import { assert, readFixtureLines, test } from './harness.js';

test("toString and inspect are NumPy's str and repr", async () => {
  const lines = await readFixtureLines('printing.tsv');
  for (const [dtype, extents, hex, ...texts] of lines.map((line) => line.split('\t'))) {
    const shape = extents ? extents.split(',').map(Number) : [];
    const [bytes, length] = [hex.match(/../g), nd.empty(shape, { dtype }).nbytes];
    const repeated = Uint8Array.from({ length }, (_, index) => parseInt(bytes[index % bytes.length], 16));
    const a = nd.fromBytes(repeated, { dtype, shape });
    const printed = [`${a}`, a[Symbol.for('nodejs.util.inspect.custom')]()];
    assert.deepEqual(
      printed.map((text) => text.replaceAll('\n', '|')),
      texts,
    );
  }
});

test('a disposed array still prints', () => {
  const a = nd.zeros([2, 3], { dtype: 'int8' });
  a.dispose();
  assert.equal(a.toString(), 'NDArray(disposed, shape=[2, 3], dtype=int8)');
});
