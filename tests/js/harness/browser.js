export * as assert from './assert.js';

export const threads = { asked: 3, expected: crossOriginIsolated ? 3 : 1 };

export async function readBytes(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: HTTP status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

const declared = [];

export function test(name, ...rest) {
  declared.push({ name, body: rest.pop(), skip: rest[0]?.skip });
}

/** Runs the tests of one file. */
export async function runFile(url) {
  await import(url);
  const outcome = { passed: 0, skipped: 0, failures: [] };
  for (const { name, body, skip } of declared) {
    try {
      if (!skip) await body();
      outcome[skip ? 'skipped' : 'passed']++;
    } catch (error) {
      outcome.failures.push(`${name}\n${error}\n${error?.stack ?? ''}`);
    }
  }
  return outcome;
}
