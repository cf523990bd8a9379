/** The test suites. Each takes filters: parts of the names of files, or of Rust tests. */

import { readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { type BrowserName, CHROMIUM_FLAGS, findBrowser, launchBrowser } from './browser.ts';
import { serve } from './server.ts';
import { inRoot, installPackages, root, run, ScriptError, which } from './shell.ts';
import { nativeEnv, targetFolder, wasmPackPath } from './toolchain.ts';

function testFiles(folder: string, filters: string[]): string[] {
  const names = readdirSync(inRoot(folder));
  const files = names.filter((name) => name.endsWith('.test.js')).map((name) => `${folder}/${name}`);
  return files.filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
}

function requireSome(files: string[], filters: string[]): void {
  if (files.length === 0) throw new ScriptError(`No test file matches ${filters.join(' or ')}`);
}

async function nodeTest(title: string, files: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  if (files.length === 0) return;
  console.log(`\n${title}`);
  // Node would leave one core idle.
  const runner = ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`];
  await run(process.execPath, ['--expose-gc', '--import=tsx', ...runner, ...files], { env });
}

/** The Rust tests, natively. With `capture`, it returns what it would print. */
export async function native(filters: string[], capture: boolean): Promise<string> {
  return run('cargo', ['test', '--quiet', '--', ...filters], { env: await nativeEnv(), capture });
}

export function findChromedriver(): string {
  const driver = process.env.CHROMEDRIVER ?? which(['chromedriver']);
  if (driver) return driver;
  throw new ScriptError(
    'Cannot find chromedriver. Install it (Debian: apt install chromium-driver), or set CHROMEDRIVER to its path.',
  );
}

const WASM_TEST_SECONDS = 600;

/** The Rust tests, as wasm with SIMD in Chromium. With `capture`, it returns what it would print. */
export async function wasm(filters: string[], capture: boolean): Promise<string> {
  // The tests hold the page until they end, and the driver would wait only 30 s for it to answer.
  const timeouts = { script: 1000 * WASM_TEST_SECONDS, pageLoad: 1000 * WASM_TEST_SECONDS };
  const capabilities = { 'goog:chromeOptions': { binary: findBrowser(), args: CHROMIUM_FLAGS }, timeouts };
  writeFileSync(inRoot('webdriver.json'), JSON.stringify(capabilities));
  const browser = ['--headless', '--chrome', '--chromedriver', findChromedriver()];
  return run('wasm-pack', ['test', '--mode', 'no-install', ...browser, '--', '--', ...filters], {
    capture,
    env: {
      PATH: await wasmPackPath(),
      CARGO_TARGET_DIR: targetFolder('wasm-dev'),
      CARGO_PROFILE_DEV_DEBUG: 'false',
      RUSTFLAGS: '-Ctarget-feature=+simd128',
      WASM_BINDGEN_TEST_TIMEOUT: `${WASM_TEST_SECONDS}`,
    },
  });
}

/** `tests/js` on one thread and on the pool, and `tests/node`. */
export async function node(filters: string[]): Promise<void> {
  const portable = testFiles('tests/js', filters);
  const nodeOnly = testFiles('tests/node', filters);
  requireSome([...portable, ...nodeOnly], filters);
  await nodeTest('Node, one thread', portable, { NDLANE_THREADS: '1' });
  await nodeTest('Node, on the pool', [...portable, ...nodeOnly], { NDLANE_THREADS: '3' });
}

interface Outcome {
  passed: number;
  skipped: number;
  failures: string[];
}

const TEST_PAGE = `<!doctype html><script type="importmap">{ "imports": { "ndlane": "/dist/index.js" } }</script>`;

/** Runs each of `files` in a page of its own, with and without isolation. */
export async function inPages(name: BrowserName, files: string[]): Promise<void> {
  const browser = await launchBrowser(name);
  let failed = 0;
  try {
    for (const isolated of [true, false]) {
      console.log(`\n${await browser.version()}, ${isolated ? '' : 'not '}isolated`);
      const server = await serve(root, { isolated, files: { '/index.html': TEST_PAGE } });
      for (const file of files) {
        const page = await browser.newPage();
        await page.goto(server.url);
        const running = page.evaluate(
          `import('/tests/js/harness/browser.js').then((host) => host.runFile('/${file}'))`,
        );
        const outcome = await running.catch((error) => ({ passed: 0, skipped: 0, failures: [String(error)] }));
        const { passed, skipped, failures } = outcome as Outcome;
        console.log(`${failures.length ? '✖' : '✔'} ${file}: ${passed} passed${skipped ? `, ${skipped} skipped` : ''}`);
        for (const failure of failures) console.log(`  ✖ ${failure}`);
        failed += failures.length;
        await page.close();
      }
      await server.close();
    }
  } finally {
    await browser.close();
  }
  if (failed > 0) throw new ScriptError(`${failed} tests failed in ${name}`);
}

/** `tests/js` in Chromium, and `tests/browser`, whose tests drive a browser from Node. */
export async function browser(filters: string[]): Promise<void> {
  const portable = testFiles('tests/js', filters);
  const driving = testFiles('tests/browser', filters);
  requireSome([...portable, ...driving], filters);
  if (portable.length > 0) await inPages('chromium', portable);
  await nodeTest('Chromium, driven from Node', driving);
}

/** `tests/hosts`: the packed package in other runtimes, bundlers and browsers, and `tests/js` in Firefox. */
export async function hosts(filters: string[]): Promise<void> {
  const files = testFiles('tests/hosts', filters);
  requireSome(files, filters);
  await installPackages('tests/hosts');
  await nodeTest('Other hosts', files);
  if (filters.length === 0) await inPages('firefox', testFiles('tests/js', []));
}
