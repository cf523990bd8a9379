import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { launchBrowser } from '../../scripts/lib/browser.ts';
import { serve } from '../../scripts/lib/server.ts';
import { inRoot } from '../../scripts/lib/shell.ts';
import { resultOfPage } from '../support/page.js';

const browser = await launchBrowser();
after(() => browser.close());

/** Calls `body(nd)` in a new page, where ndlane is imported but not loaded. */
async function inFreshPage(body, { csp, files } = {}) {
  const page = {
    '/index.html': '<!doctype html><script type="module" src="main.js"></script>',
    '/main.js': `import * as nd from './index.js'; globalThis.result = (${body})(nd);`,
  };
  const headers = csp ? { 'Content-Security-Policy': csp } : {};
  const server = await serve(inRoot('dist'), { headers, files: { ...page, ...files } });
  return resultOfPage(browser, server.url).finally(server.close);
}

const startAndSum = async (nd) => ({ ...(await nd.init({ threads: 3 })), sum: nd.ones([1 << 20]).sum() });
const initError = (nd) => nd.init().catch(({ code, message }) => `${code}| ${message}`);

test('use before init says what to do, and init then works', async () => {
  const { error, sum } = await inFreshPage(async (nd) => {
    try {
      nd.zeros([1]);
    } catch ({ code, message }) {
      await nd.init();
      return { error: `${code}| ${message}`, sum: nd.arange(4).sum() };
    }
  });
  assert.match(error, /^init\| .*await nd\.init\(\)/);
  assert.equal(sum, 6);
});

test('a corrupt wasm is named, and a retry works, also without the wasm content type', async () => {
  const wasm = readFileSync(inRoot('dist/ndlane.wasm'));
  const retry = async (nd) => {
    const error = await nd.init().catch(({ code, message }) => `${code}| ${message}`);
    const { threads } = await nd.init({ wasm: 'whole.bin', threads: 2 });
    return { error, threads };
  };
  const files = { '/ndlane.wasm': wasm.subarray(0, 5000), '/whole.bin': wasm };
  const { error, threads } = await inFreshPage(retry, { files });
  assert.match(error, /^init\| init: cannot load http:\/\/localhost:\d+\/ndlane\.wasm: .*ndlane\/inline/);
  assert.equal(threads, 2);
});

for (const workerSource of ['blob:', "'self'"]) {
  test(`a strict CSP with worker-src ${workerSource} has threads`, async () => {
    const csp = `default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src ${workerSource}`;
    const { threads, sum } = await inFreshPage(startAndSum, { csp });
    assert.deepEqual([threads, sum], [3, 1 << 20]);
  });
}

test('a CSP that forbids workers leaves one thread and a reason', async () => {
  const { threads, reason, sum } = await inFreshPage(startAndSum, { csp: "worker-src 'none'" });
  assert.deepEqual([threads, sum], [1, 1 << 20]);
  assert.match(reason, /a worker could not start: .*CSP/);
});

test('a CSP that forbids wasm is named', async () => {
  assert.match(await inFreshPage(initError, { csp: "script-src 'self'" }), /^init\| .*Content Security policy/i);
});

test('a host that will not post the memory leaves one thread and a reason', async () => {
  const { threads, reason } = await inFreshPage((nd) => {
    Worker.prototype.postMessage = () => structuredClone(() => {});
    return nd.init({ threads: 2 });
  });
  assert.equal(threads, 1);
  assert.match(reason, /could not be cloned/);
});

test('workers that come after init has given up still join', async () => {
  const { first, later } = await inFreshPage(async (nd) => {
    const held = [];
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      held.push(() => postMessage.call(this, message));
    };
    const first = await nd.init({ threads: 2 });
    for (const post of held) post();
    while (nd.info().reason) await new Promise((resolve) => setTimeout(resolve, 10));
    return { first, later: nd.info().threads };
  });
  assert.match(first.reason, /not started within/);
  assert.deepEqual([first.threads, later], [1, 2]);
});

test('the main thread wakes a sleeping pool again and again without blocking', async () => {
  const total = await inFreshPage(async (nd) => {
    await nd.init({ threads: 4 });
    const x = nd.ones([1 << 18]);
    let total = 0;
    for (let round = 0; round < 600; round++) {
      total += x.sum();
      // Pauses of every length meet the workers at each stage of falling asleep.
      for (const end = performance.now() + round / 200; performance.now() < end; );
    }
    return total;
  });
  assert.equal(total, 600 << 18);
});

test('a host with no shared memory runs the unshared build', async () => {
  const { sharedMemory, threads, sum } = await inFreshPage(async (nd) => {
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct: (Memory, [limits]) => new Memory({ ...limits, shared: false }),
    });
    return { ...(await nd.init({ threads: 2 })), sum: nd.ones([1 << 20]).sum() };
  });
  assert.deepEqual([sharedMemory, threads, sum], [false, 1, 1 << 20]);
});

test("the library runs, with its pool, inside the user's Web Worker", async () => {
  const files = { '/own.js': `import * as nd from './index.js'; postMessage(await (${startAndSum})(nd));` };
  const ask = () =>
    new Promise((resolve) => {
      new Worker('own.js', { type: 'module' }).onmessage = ({ data }) => resolve(data);
    });
  const { threads, sum } = await inFreshPage(ask, { files });
  assert.deepEqual([threads, sum], [3, 1 << 20]);
});
