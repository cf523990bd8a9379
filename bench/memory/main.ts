/** `npm run bench -- --memory [--chromium] [WORD...]` gives the time and the peak memory of the loops. */

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { launchBrowser } from '../../scripts/lib/browser.ts';
import { shippedPackage } from '../../scripts/lib/bundle.ts';
import { serve } from '../../scripts/lib/server.ts';
import { inRoot, root } from '../../scripts/lib/shell.ts';
import { PACKAGE_URL } from '../driver/bundle.ts';
import type { Outcome } from './loops.ts';

type Measured = Outcome & { peakKiB: number };

const bundlePath = (platform: string): string => `bench/build/memory-${platform}/loops.js`;
const NODE_BUNDLE = pathToFileURL(inRoot(bundlePath('node'))).href;
const args = process.argv.slice(2);
const inChromium = args.includes('--chromium');
const words = args.filter((arg) => !arg.startsWith('--'));

function inNode(name: string): Measured {
  const script = `
    const { LOOPS } = await import(${JSON.stringify(NODE_BUNDLE)});
    const outcome = await LOOPS[${JSON.stringify(name)}]();
    console.log(JSON.stringify({ ...outcome, peakKiB: process.resourceUsage().maxRSS }));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' }));
}

/** The peak is that of the page's process, which only Linux tells. */
async function inPage(name: string): Promise<Measured> {
  const [browser, server] = await Promise.all([launchBrowser(), serve(root, { files: { '/index.html': '' } })]);
  try {
    const [page] = await browser.pages();
    await page.goto(server.url);
    const outcome = await page.evaluate(
      `import('/${bundlePath('browser')}').then(({ LOOPS }) => LOOPS[${JSON.stringify(name)}]())`,
    );
    const { processInfo } = await (await browser.target().createCDPSession()).send('SystemInfo.getProcessInfo');
    const peaks = processInfo
      .filter(({ type }) => type === 'renderer' && process.platform === 'linux')
      .map(({ id }) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]));
    return { ...(outcome as Outcome), peakKiB: peaks.length > 0 ? Math.max(...peaks) : NaN };
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}

async function bundle(platform: 'node' | 'browser'): Promise<void> {
  const path = platform === 'node' ? PACKAGE_URL : '/dist/index.js';
  await esbuild.build({
    entryPoints: [inRoot('bench/memory/loops.ts')],
    outdir: inRoot(bundlePath(platform), '..'),
    bundle: true,
    splitting: true,
    format: 'esm',
    logLevel: 'error',
    external: ['node:*'],
    platform,
    plugins: [shippedPackage(path)],
  });
}

await Promise.all([bundle('node'), inChromium && bundle('browser')]);
const { LOOPS } = await import(NODE_BUNDLE);
console.log('| Loop | µs a round | Peak RSS, MB | |\n| --- | --: | --: | --- |');
for (const name of Object.keys(LOOPS).filter((name) => words.every((word) => name.includes(word)))) {
  const { microseconds, peakKiB, note } = inChromium ? await inPage(name) : inNode(name);
  console.log(`| ${name} | ${Number(microseconds.toPrecision(3))} | ${Math.round((peakKiB * 1024) / 1e6)} | ${note} |`);
}
