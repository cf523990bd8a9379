import assert from 'node:assert/strict';
import { test } from 'node:test';
import { publint } from 'publint';
import { inRoot, run } from '../../scripts/lib/shell.ts';
import { nativeEnv } from '../../scripts/lib/toolchain.ts';
import { consumer } from '../support/consumer.js';

const { path, tarball } = await consumer();

test('publint finds nothing', async () => {
  const { messages } = await publint({ pkgDir: path('node_modules/ndlane'), pack: false, level: 'warning' });
  assert.deepEqual(messages, []);
});

test('attw finds nothing', async () => {
  const attw = inRoot('tests/hosts/node_modules/@arethetypeswrong/cli/dist/index.js');
  const report = await run(process.execPath, [attw, tarball, '--entrypoints', '.', './inline'], { capture: true });
  assert.match(report, /No problems found/);
});

test('the crate builds from its package', async () => {
  await run('cargo', ['package', '--allow-dirty'], { env: await nativeEnv(), capture: true });
});
