import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inRoot, run } from '../../scripts/lib/shell.ts';
import { fromConda } from '../../scripts/lib/toolchain.ts';
import { consumer, expected, printing } from '../support/consumer.js';
import { output } from '../support/node.js';

const { folder, write } = await consumer();
const PROGRAMS = {
  import: write('main.js', printing("import * as nd from 'ndlane'")),
  require: write('main.cjs', printing("const nd = require('ndlane')")),
  'ndlane/inline': write('inline.js', printing("import * as nd from 'ndlane/inline'")),
};

/** A file of the package for this platform that npm has chosen in `scope`. */
function forPlatform(scope, file) {
  const packages = inRoot('tests/hosts/node_modules', scope);
  return join(packages, readdirSync(packages)[0], file);
}

async function condaNode(name, spec) {
  const bin = await fromConda(name, 'node', [spec]);
  return bin && [join(bin, 'node')];
}

const RUNTIMES = {
  'the oldest Node': await condaNode('node-20.17', 'nodejs=20.17'),
  'the newest Node': await condaNode('node-newest', 'nodejs'),
  Bun: [forPlatform('@oven', 'bin/bun')],
  Deno: [forPlatform('@deno', 'deno'), 'run', '--allow-read'],
};

for (const [name, command] of Object.entries(RUNTIMES)) {
  test(name, { skip: !command && 'micromamba is needed to fetch it' }, async (t) => {
    const [program, ...args] = command;
    t.diagnostic((await run(program, ['--version'], { capture: true })).split('\n')[0]);
    for (const [way, main] of Object.entries(PROGRAMS)) {
      await t.test(way, async () => assert.deepEqual(await output(program, [...args, main], folder), expected(2)));
    }
  });
}
