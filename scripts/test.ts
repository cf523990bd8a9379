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

interface Suite {
  name: string;
  run: (filters: string[], capture: boolean) => Promise<unknown>;
  needsBuild: boolean;
  tools: (() => unknown)[];
}

const SUITES: Suite[] = [
  { name: 'native', run: native, needsBuild: false, tools: [] },
  { name: 'wasm', run: wasm, needsBuild: false, tools: [findBrowser, findChromedriver] },
  { name: 'node', run: node, needsBuild: true, tools: [] },
  { name: 'browser', run: browser, needsBuild: true, tools: [findBrowser] },
  { name: 'hosts', run: hosts, needsBuild: true, tools: [findBrowser, () => findBrowser('firefox')] },
];

/** Prints what `work` has captured, or why it failed. */
async function succeeds(work: Promise<unknown>): Promise<boolean> {
  try {
    const output = await work;
    if (output) console.log(output);
    return true;
  } catch (failure) {
    console.error(failure instanceof ScriptError ? failure.message : failure);
    process.exitCode = 1;
    return false;
  }
}

/** Runs one suite after the other, and gives a line for each. */
async function inTurn(suites: Suite[], filters: string[], capture: boolean): Promise<string[]> {
  const summary: string[] = [];
  for (const { name, run } of suites) {
    const start = performance.now();
    const passed = await succeeds(run(filters, capture));
    summary.push(`${passed ? '✔' : '✖'} ${name} (${Math.round((performance.now() - start) / 1000)} s)`);
  }
  return summary;
}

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

  // The Rust suites need no `dist/`, and they and the build each leave cores idle, so they run side by side.
  const [ofPackage, ofCrate] = [
    suites.filter(({ needsBuild }) => needsBuild),
    suites.filter(({ needsBuild }) => !needsBuild),
  ];
  const isBuilt = values['no-build'] || ofPackage.length === 0 || succeeds(build());
  const lanes = await Promise.all([
    inTurn(ofCrate, filters, ofPackage.length > 0),
    Promise.resolve(isBuilt).then((built) => (built ? inTurn(ofPackage, filters, false) : ['✖ build'])),
  ]);
  const summary = lanes.flat();
  console.log(`\n${summary.join('\n')}`);
  // A suite that failed may have left a server listening.
  process.exit();
});
