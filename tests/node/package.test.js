import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { inRoot, runPackage } from '../../scripts/lib/shell.ts';
import { consumer, expected, printing } from '../support/consumer.js';
import { output } from '../support/node.js';

const { folder, path, write } = await consumer();
const node = (...args) => output(process.execPath, args, folder);
const canRequireModules = process.features.require_module;

test('the package holds only its build, and brings no dependency or install script', () => {
  const visible = (name) => readdirSync(path(name)).filter((entry) => !entry.startsWith('.'));
  assert.deepEqual(visible('node_modules'), ['ndlane']);
  assert.deepEqual(visible('node_modules/ndlane').sort(), ['LICENSE', 'README.md', 'dist', 'package.json']);
  const { scripts } = JSON.parse(readFileSync(path('node_modules/ndlane/package.json'), 'utf8'));
  assert.deepEqual(
    Object.keys(scripts).filter((name) => name.endsWith('install')),
    [],
  );
});

test('a page downloads under 400 KB gzipped', () => {
  const sizes = ['index.js', 'ndlane.wasm'].map(
    (file) => gzipSync(readFileSync(inRoot('dist', file)), { level: 9 }).length,
  );
  assert.ok(sizes[0] + sizes[1] < 400_000, sizes.join(' + '));
});

test('it runs by import', async () => {
  assert.deepEqual(await node(write('main.js', printing("import * as nd from 'ndlane'"))), expected(2));
});

test('it runs by require, also where that cannot load an ES module', async () => {
  const main = write('main.cjs', printing("const nd = require('ndlane')"));
  assert.deepEqual(await node(main), expected(2));
  if (canRequireModules) assert.deepEqual(await node('--no-experimental-require-module', main), expected(2));
});

test('import and require share one instance', { skip: !canRequireModules }, async () => {
  const source = "import('ndlane').then((nd) => console.log(nd.init === require('ndlane').init))";
  assert.equal(await node(write('both.cjs', source)), true);
});

for (const [format, outfile] of [
  ['esm', 'alone/main.mjs'],
  ['cjs', 'alone/main.cjs'],
]) {
  test(`ndlane/inline runs from a single ${format} bundle`, async () => {
    const entryPoints = [write('inline.js', printing("import * as nd from 'ndlane/inline'"))];
    await esbuild.build({ entryPoints, outfile: path(outfile), format, platform: 'node', bundle: true, minify: true });
    assert.deepEqual(await node(outfile), expected(2));
  });
}

const USE = `
  const x: nd.NDArray = nd.zeros([2, 3]);
  const threads: number = nd.info().threads;
  // @ts-expect-error The types are real, not \`any\`.
  nd.setThreads('2');
  export { threads, x };`;

const TYPE_SETTINGS = {
  'nodenext, from an ES module': ['use.mts', 'ndlane', { module: 'nodenext' }],
  'node16, from CommonJS': ['use.cts', 'ndlane', { module: 'node16' }],
  bundler: ['use.ts', 'ndlane', { module: 'esnext', moduleResolution: 'bundler' }],
  'bundler, for ndlane/inline': ['inline.ts', 'ndlane/inline', { module: 'esnext', moduleResolution: 'bundler' }],
};

for (const [name, [file, specifier, settings]] of Object.entries(TYPE_SETTINGS)) {
  test(`its types resolve and check under ${name}`, async () => {
    const files = [write(file, `import * as nd from '${specifier}';${USE}`)];
    const compilerOptions = { ...settings, strict: true, noEmit: true, target: 'es2022', types: [] };
    const project = write('tsconfig.json', JSON.stringify({ files, compilerOptions }));
    assert.equal(await runPackage('typescript/bin/tsc', ['--project', project], { capture: true }), '');
  });
}

test("each of the wasm's waits is alone in a function with a spare local, which Node 20 overwrites", async () => {
  const text = await runPackage('binaryen/bin/wasm-dis', ['dist/ndlane.wasm', '--all-features'], { capture: true });
  const waiting = text.split('\n (func ').filter((source) => source.includes('memory.atomic.wait'));
  assert.ok(waiting.length > 0);
  for (const source of waiting) {
    const body = source.slice(source.indexOf('\n')).replace(/\s|offset=\d+/g, '');
    assert.match(body, /^\(local\$\d+i64\)\(memory\.atomic\.wait32(\(local\.get\$\d+\)){3}\)\)/);
  }
});
