// A project outside the checkout that depends on ndlane.

import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after } from 'node:test';
import { inRoot, run } from '../../scripts/lib/shell.ts';

/** The source of a promise that uses `nd` for work large enough for the pool. */
export const COMPUTATION = `nd.init({ threads: 2 }).then(({ threads }) => {
  const sums = nd.arange(2 ** 20).reshape([-1, 2]).multiply([1, -1]).sum(0);
  return { threads, sums: sums.tolist() };
})`;

/** What `COMPUTATION` gives: the first n even numbers add up to n(n − 1), and the odd ones to n². */
export const expected = (threads) => ({ threads, sums: [2 ** 19 * (2 ** 19 - 1), -(2 ** 38)] });

export const printing = (load) => `${load}; ${COMPUTATION}.then((result) => console.log(JSON.stringify(result)));`;
export const inPage = (specifier) => `import * as nd from '${specifier}'; globalThis.result = ${COMPUTATION};`;
export const pageOf = (script) => `<!doctype html><script type="module" src="${script}"></script>`;

/** Makes a project that goes when the test file ends, and installs `spec` in it: by default, the packed `dist/`. */
export async function consumer(spec) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ndlane-consumer-')));
  after(() => rmSync(folder, { recursive: true, force: true }));
  const path = (...parts) => join(folder, ...parts);
  const write = (name, text) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
    return path(name);
  };
  const npm = (...args) => run('npm', args, { cwd: folder, capture: true });

  write('package.json', '{ "private": true, "type": "module" }');
  const { version } = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'));
  const tarball = path(`ndlane-${version}.tgz`);
  if (!spec) await npm('pack', '--ignore-scripts', inRoot());
  await npm('install', '--no-audit', '--no-fund', spec ?? tarball);
  return { folder, path, write, tarball };
}
