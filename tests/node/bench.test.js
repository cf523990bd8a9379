import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { define } from '../../bench/cases/case.ts';
import { findMismatch } from '../../bench/contestant/check.ts';
import { scalingOf } from '../../bench/contestant/scaling.ts';
import { Stopwatch } from '../../bench/contestant/stopwatch.ts';
import { Measurement } from '../../bench/driver/measure.ts';
import { parseOptions } from '../../bench/driver/options.ts';
import { next } from '../../bench/driver/process-hosts.ts';
import { toChart } from '../../bench/report/chart.ts';
import { standingOf } from '../../bench/report/results.ts';
import { summarise } from '../../bench/report/summary.ts';

const LANES = [
  { library: 'ndlane', threads: 1 },
  { library: 'ndlane', threads: 2 },
  { library: 'tfjs', threads: 1 },
  { library: 'onnxruntime', threads: 2 },
  { library: 'numpy', threads: 1 },
];
const timed = (min) => ({ status: 'timed', min, median: min, samples: 1 });
const standing = (name, outcomes, options) =>
  standingOf({ suite: 'core', spec: define(name, 'add', [], options), outcomes }, LANES);

test('a result that is off, NaN or short is a mismatch', () => {
  const expected = Float64Array.of(1, 2, 3);
  assert.equal(findMismatch([1, 2.0001, 3n], expected, 1e-4), undefined);
  assert.match(findMismatch([1, 2.001, 3], expected, 1e-4), /element 1/);
  assert.match(findMismatch([1, 2, NaN], expected, 1e-4), /element 2/);
  assert.match(findMismatch([1, 2], expected, 1e-4), /2 values/);
});

test('ndlane on every thread meets the fastest peer, and on one thread the fastest one-thread peer', () => {
  const outcomes = {
    ndlane: timed(4),
    'ndlane ×2': timed(2),
    tfjs: timed(20),
    'onnxruntime ×2': timed(6),
    numpy: timed(1),
  };
  const { peer, overPeer, overPeerAlone, overNumpy } = standing('a', outcomes);
  assert.deepEqual([peer.label, overPeer, overPeerAlone, overNumpy], ['onnxruntime ×2', 3, 5, 0.5]);
});

test('the summary names losses, ties and wrong results, and leaves side cases out of the mean', () => {
  const against = (name, tfjs, options) => standing(name, { 'ndlane ×2': timed(1), tfjs }, options);
  const summary = summarise([
    against('ahead', timed(16)),
    against('level', timed(1)),
    against('behind', timed(0.5)),
    against('aside', timed(1000), { aside: true }),
    against('broken', { status: 'wrong', note: 'element 0' }),
  ]).join('\n');
  assert.match(summary, /\*\*2\.00×\*\* \(geometric mean of 3\)\n {2}- Lost: behind 0\.50×\n {2}- Tied: level 1\.00×/);
  assert.match(summary, /Not counted: tfjs, broken, wrong/);
});

test('scaling sets one thread against all by turns, and leaves all in use', async (t) => {
  let [threads, clock] = [2, 0];
  t.mock.method(performance, 'now', () => clock);
  const run = () => {
    clock += threads === 1 ? 3 : 2;
  };
  const limitThreads = (count) => {
    threads = count;
  };
  const [library, stopwatch] = [{ threads, limitThreads }, new Stopwatch({ run })];
  assert.deepEqual(await scalingOf(library, stopwatch, { pairs: 9, sliceMs: 4 }), Array(9).fill(1.5));
  assert.equal(threads, 2);
});

test('the chart shows names as text, not as markup', () => {
  const rows = [standing('a < b', { 'ndlane ×2': timed(1), tfjs: timed(2) })];
  assert.match(toChart({ machine: 'R&D <box>', lanes: LANES, rows }), />R&amp;D &lt;box><.*>a &lt; b</s);
});

test('flags choose cases and lanes, and a mistyped one is refused', () => {
  const { cases, lanes } = parseOptions(['matmul large', '-l', 'ndlane,scijs', '-t', '2']);
  assert.deepEqual(
    cases.map(({ spec }) => spec.name),
    ['matmul large [1024,1024]'],
  );
  assert.deepEqual(lanes, [
    { library: 'ndlane', threads: 2 },
    { library: 'scijs', threads: 1 },
  ]);
  assert.throws(() => parseOptions(['-l', 'onnx']), /has no "onnx"/);
  assert.throws(() => parseOptions(['--rounds', '0']), /above 0/);
  assert.throws(() => parseOptions(['no such case']), /No case matches/);
});

test('the size sweep takes short turns, and flags override any pace', () => {
  const paces = (...args) =>
    ['core', 'sizes'].map((suite) => Object.values(parseOptions(args).paceOf(suite)).join('×'));
  assert.deepEqual(paces(), ['7×20', '70×4']);
  assert.deepEqual(paces('--rounds', '5'), ['5×20', '5×4']);
  assert.deepEqual(paces('-q', '--slice', '2'), ['3×2', '3×2']);
});

test('passes share the rounds of a case and pool its times, and a wrong result is not asked for again', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'ndlane-bench-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const entrant = (lane, state) => {
    const asked = { prepare: 0, time: 0, scale: 0, release: 0 };
    const answers = { prepare: () => state, time: (count) => [10 - count], scale: (count) => [count ** 2] };
    const ask = async (method) => {
      asked[method]++;
      return answers[method]?.(asked[method]);
    };
    return { lane, host: { locate: (file) => file }, start() {}, ask, asked };
  };
  const wrong = { status: 'wrong', note: 'element 0' };
  const [ours, peer] = [entrant(LANES[1], { status: 'ready' }), entrant(LANES[2], wrong)];
  const measurement = new Measurement(define('add', 'add', [[4], [4]]), [ours, peer], { rounds: 7, sliceMs: 20 });
  for (const pass of [0, 1, 2]) await measurement.take(pass, 3, folder);
  const { outcomes, scaling } = measurement.result;
  assert.deepEqual(outcomes, { 'ndlane ×2': { status: 'timed', min: 3, median: 6, samples: 7 }, tfjs: wrong });
  assert.equal(scaling, 4);
  assert.deepEqual(ours.asked, { prepare: 3, time: 7, scale: 3, release: 3 });
  assert.deepEqual(peer.asked, { prepare: 1, time: 0, scale: 0, release: 1 });
});

test('a contestant that ends fails its request, whether before it or during it', async () => {
  const child = spawn(process.execPath, ['-e', 'process.exit(3)']);
  const during = assert.rejects(next(child, child, 'message'), /ended with 3/);
  await once(child, 'exit');
  await during;
  await assert.rejects(next(child, child, 'message'), /ended with 3/);
});
