import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inRoot, root } from '../../scripts/lib/shell.ts';

test('results have exact types, with no cast', () => {
  const flags = ['--ignoreConfig', '--strict', '--noEmit', '--module', 'nodenext', '--lib', 'esnext,dom'];
  const tsc = [inRoot('node_modules/typescript/bin/tsc'), ...flags, 'tests/types/results.ts'];
  const { stdout, status } = spawnSync(process.execPath, tsc, { cwd: root, encoding: 'utf8' });
  assert.deepEqual([stdout, status], ['', 0]);
});

test('no public type is any', () => {
  const files = readdirSync(inRoot('dist/types'), { recursive: true }).filter((name) => name.endsWith('.d.ts'));
  assert.ok(files.length > 0);
  for (const file of files) {
    const code = readFileSync(inRoot('dist/types', file), 'utf8').replace(/\/\*.*?\*\//gs, '');
    assert.doesNotMatch(code, /[:<,|=>] ?any\b/, file);
  }
});
