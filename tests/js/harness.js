// `test` and `assert` for the tests that run in Node and in a browser alike. Importing it initialises ndlane.
//
// test(name, [{ skip }], body)  declares a test; the body may be async
// globalThis.gc()               is exposed in Node and Chromium

import * as nd from 'ndlane';

export const inBrowser = typeof document !== 'undefined';

const host = await import(inBrowser ? './harness/browser.js' : './harness/node.js');
export const { test, assert } = host;

/** What `assert.throws` and `assert.rejects` expect of an `NdError`. `message` is its whole text, or a pattern. */
export const refusal = (code, message) => ({ name: 'NdError', code, ...(message && { message }) });
export const refuses = (call, code, message) => assert.throws(call, refusal(code, message));

/** The bytes of a file under `tests/fixtures/`. */
export const readFixture = (path) => host.readBytes(new URL(`../fixtures/${path}`, import.meta.url));

export async function readFixtureLines(path) {
  const text = new TextDecoder().decode(await readFixture(path));
  return text.trimEnd().split(/\r?\n/);
}

// A run that was meant for the pool must not pass on one thread.
const { threads, reason } = await nd.init({ threads: host.threads.asked });
assert.equal(threads, host.threads.expected, `${threads} threads run, not ${host.threads.expected}: ${reason}`);
