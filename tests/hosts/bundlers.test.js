import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import * as vite from 'vite';
import webpack from 'webpack';
import { launchBrowser } from '../../scripts/lib/browser.ts';
import { ISOLATION_HEADERS, serve } from '../../scripts/lib/server.ts';
import { consumer, expected, inPage, pageOf } from '../support/consumer.js';
import { resultOfPage } from '../support/page.js';

const { folder, path, write } = await consumer();
const browser = await launchBrowser();
after(() => browser.close());

async function assertRuns(site, options) {
  const server = await serve(path(site), options);
  assert.deepEqual(await resultOfPage(browser, server.url).finally(server.close), expected(2));
}

const NO_BLOB_WORKERS = { headers: { 'Content-Security-Policy': "worker-src 'self'" } };

for (const specifier of ['ndlane', 'ndlane/inline']) {
  const writeApp = () => {
    write('index.html', pageOf('./main.js'));
    return write('main.js', inPage(specifier));
  };
  const viteConfig = { root: folder, configFile: false, logLevel: 'error' };

  test(`Vite's dev server runs ${specifier}`, async (t) => {
    writeApp();
    const server = { host: '127.0.0.1', port: 0, headers: ISOLATION_HEADERS };
    const dev = await vite.createServer({ ...viteConfig, server, optimizeDeps: { force: true } });
    t.after(() => dev.close());
    await dev.listen();
    assert.deepEqual(await resultOfPage(browser, dev.resolvedUrls.local[0]), expected(2));
  });

  test(`Vite builds ${specifier}`, async () => {
    writeApp();
    await vite.build({ ...viteConfig, build: { outDir: 'vite' } });
    await assertRuns('vite');
    if (specifier === 'ndlane') await assertRuns('vite', NO_BLOB_WORKERS);
  });

  test(`webpack builds ${specifier}`, async () => {
    const output = { path: path('webpack'), clean: true };
    const config = { mode: 'production', context: folder, entry: writeApp(), output, performance: false };
    const { errors, warnings } = (await promisify(webpack)(config)).toJson();
    assert.deepEqual([...errors, ...warnings], []);
    write('webpack/index.html', '<!doctype html><script src="main.js"></script>');
    await assertRuns('webpack');
    if (specifier === 'ndlane') await assertRuns('webpack', NO_BLOB_WORKERS);
  });
}
