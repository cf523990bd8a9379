import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root, run } from '../../scripts/lib/shell.ts';
import { targetFolder } from '../../scripts/lib/toolchain.ts';
import { consumer, expected, printing } from '../support/consumer.js';
import { output } from '../support/node.js';

test('an install from a git URL builds the last commit', async () => {
  // Saves compiling the dependencies on each run.
  process.env.CARGO_TARGET_DIR = targetFolder('git-install');
  const commit = (await run('git', ['rev-parse', 'HEAD'], { capture: true })).trim();
  const { folder, write } = await consumer(`git+${pathToFileURL(root).href.replace(/\/$/, '')}#${commit}`);
  const main = write('main.js', printing("import * as nd from 'ndlane'"));
  assert.deepEqual(await output(process.execPath, [main], folder), expected(2));
});
