import * as nd from 'ndlane';
import { storedArrays } from '../fixtures/json/arrays.js';
import { facts } from './arrays.js';
import { assert, readFixtureLines, test } from './harness.js';

const stored = (version) => readFixtureLines(`json/version-${version}.jsonl`);

test('what version 1 stored is read, as text or parsed', async () => {
  const [lines, expected] = [await stored(1), storedArrays().map(facts)];
  assert.deepEqual(
    lines.map((line) => facts(nd.fromJSON(line))),
    expected,
  );
  assert.deepEqual(
    lines.map((line) => facts(nd.fromJSON(JSON.parse(line)))),
    expected,
  );
});

test('version 1 is what is written', async () => {
  assert.deepEqual(
    storedArrays().map((a) => JSON.stringify(a)),
    await stored(1),
  );
});

test('the values are flat in C order, with strings for what JSON lacks', () => {
  const a = nd.array([
    [NaN, -0],
    [1.5, -Infinity],
  ]).T;
  assert.deepEqual(a.toJSON(), { version: 1, dtype: 'float64', shape: [2, 2], data: ['NaN', 1.5, '-0', '-Infinity'] });
  assert.deepEqual(nd.array([2n ** 63n - 1n]).toJSON().data, ['9223372036854775807']);
});

test('other writers may leave out the version, add keys, and give small 64-bit integers as numbers', () => {
  assert.deepEqual(nd.fromJSON({ dtype: 'int64', shape: [2], data: [-3, '4'], unit: 'm' }).tolist(), [-3n, 4n]);
});

test('JSON that would be misread is refused', () => {
  const one = (dtype, value) => ({ dtype, shape: [1], data: [value] });
  for (const [json, message] of [
    ['{"dtype', /not JSON/],
    [null, /dtype, shape and data/],
    [{ ...one('int8', 1), version: 2 }, /version 2.*newer/],
    [one('complex64', 1), /complex64/],
    [one('__proto__', 1), /__proto__/],
    [{ ...one('int8', 1), shape: [1e6, 1e6] }, /no array can have shape/],
    [{ ...one('int8', 1), shape: [2] }, /shape \[2] does not have the 1 values/],
    [{ ...one('int8', 1), shape: [-1, -1] }, /shape/],
    [{ dtype: 'int8', shape: [0, 2 ** 40], data: [] }, /shape/],
    [one('float32', null), /data\[0\]/],
    [one('float32', '1,5'), /data\[0\]/],
    [one('float32', [1]), /data\[0\]/],
    [one('int8', 128), /data\[0\]/],
    [one('int32', 1.5), /data\[0\]/],
    [one('int32', 'NaN'), /data\[0\]/],
    [one('uint64', '-1'), /data\[0\]/],
    [one('int64', '9223372036854775808'), /data\[0\]/],
    [one('int64', 2 ** 53), /data\[0\]/],
    [one('int64', ''), /data\[0\]/],
    [one('bool', 'false'), /data\[0\]/],
  ]) {
    assert.throws(() => nd.fromJSON(json), { code: 'format', message });
  }
});
