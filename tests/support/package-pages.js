// The ways to use the installed package in a page that need no more than esbuild. They run in each browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as esbuild from 'esbuild';
import { serve } from '../../scripts/lib/server.ts';
import { expected, inPage, pageOf } from './consumer.js';

/** `visit(url)` gives a page's result. `threads` is how many the browser should run in an isolated page. */
export function testPages({ folder, path, write }, visit, threads = 2) {
  async function run(main, options) {
    const server = await serve(folder, { ...options, files: { '/index.html': pageOf('main.js'), '/main.js': main } });
    return visit(server.url).finally(server.close);
  }

  for (const isolated of [true, false]) {
    const answer = expected(isolated ? threads : 1);
    const where = isolated ? 'an isolated page' : 'a page without isolation';

    test(`a plain module script runs in ${where}`, async () => {
      assert.deepEqual(await run(inPage('./node_modules/ndlane/dist/index.js'), { isolated }), answer);
    });

    test(`the package runs from another origin in ${where}`, async (t) => {
      const cdn = await serve(path('node_modules'), {
        isolated: false,
        headers: { 'Access-Control-Allow-Origin': '*' },
      });
      t.after(cdn.close);
      assert.deepEqual(await run(inPage(`${cdn.url}ndlane/dist/index.js`), { isolated }), answer);
    });
  }

  async function bundled(source, options) {
    const entryPoints = [write('entry.js', source)];
    const built = await esbuild.build({
      entryPoints,
      bundle: true,
      minify: true,
      write: false,
      format: 'esm',
      ...options,
    });
    return built.outputFiles[0].text;
  }

  test('esbuild bundles ndlane/inline, even as a classic script', async () => {
    assert.deepEqual(await run(await bundled(inPage('ndlane/inline'), { format: 'iife' })), expected(threads));
  });

  test('esbuild bundles ndlane with the wasm as a file', async () => {
    const source = `import wasm from 'ndlane/ndlane.wasm'; ${inPage('ndlane').replace('init({', 'init({ wasm,')}`;
    const entryPoints = [write('entry.js', source)];
    await esbuild.build({
      entryPoints,
      bundle: true,
      format: 'esm',
      loader: { '.wasm': 'file' },
      outdir: path('out'),
      publicPath: '/out',
    });
    assert.deepEqual(await run("import './out/entry.js'"), expected(threads));
  });

  test('a bundle that has lost the wasm says what to do', async () => {
    const source = "import { init } from 'ndlane'; globalThis.result = init().catch((error) => error.message);";
    assert.match(await run(await bundled(source)), /ndlane\.wasm: HTTP status 404.*ndlane\/inline/);
    assert.match(await run(await bundled(source, { format: 'iife' })), /lost the wasm's URL.*ndlane\/inline/);
  });
}
