/**
 * `npm test [-- FLAG... FILTER...]` builds the package and runs every suite but the slow `hosts`.
 *
 *   --suite NAME    only this suite: native, wasm, node, browser or hosts; may be repeated
 *   --skip-browser  leaves out the suites that need Chromium
 *   --no-build      tests the last build
 */

import { parseArgs } from 'node:util';
import { findBrowser } from './lib/browser.ts';
import { build } from './lib/build.ts';
import { main, ScriptError } from './lib/shell.ts';
import { browser, findChromedriver, hosts, native, node, wasm } from './lib/suites.ts';

const SUITES = [
  { name: 'native', run: native, needsBuild: false, tools: [] },
  { name: 'wasm', run: wasm, needsBuild: false, tools: [findBrowser, findChromedriver] },
  { name: 'node', run: node, needsBuild: true, tools: [] },
  { name: 'browser', run: browser, needsBuild: true, tools: [findBrowser] },
  { name: 'hosts', run: hosts, needsBuild: true, tools: [findBrowser, () => findBrowser('firefox')] },
];

await main(async () => {
  const flag = { type: 'boolean' } as const;
  const options = { suite: { type: 'string', multiple: true }, 'skip-browser': flag, 'no-build': flag } as const;
  const { values, positionals: filters } = parseArgs({ options, allowPositionals: true });
  const unknown = values.suite?.find((wanted) => !SUITES.some(({ name }) => name === wanted));
  if (unknown) throw new ScriptError(`There is no suite named ${unknown}`);
  const suites = SUITES.filter(
    ({ name, tools }) =>
      (values.suite?.includes(name) ?? name !== 'hosts') && !(values['skip-browser'] && tools.length > 0),
  );
  if (suites.length === 0) throw new ScriptError('--skip-browser leaves none of those suites to run');

  try {
    for (const find of suites.flatMap(({ tools }) => tools)) find();
  } catch (error) {
    throw new ScriptError(`${(error as Error).message}\nTo test without a browser: npm test -- --skip-browser`);
  }
  if (!values['no-build'] && suites.some(({ needsBuild }) => needsBuild)) await build();

  const summary: string[] = [];
  for (const { name, run } of suites) {
    const start = performance.now();
    const failure = await run(filters).catch((error: Error) => error);
    if (failure) {
      console.error(failure instanceof ScriptError ? failure.message : failure);
      process.exitCode = 1;
    }
    summary.push(`${failure ? '✖' : '✔'} ${name} (${Math.round((performance.now() - start) / 1000)} s)`);
  }
  console.log(`\n${summary.join('\n')}`);
  // A suite that failed may have left a server listening.
  process.exit();
});
