/** What the package costs before it computes anything. */

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { inRoot } from '../../scripts/lib/shell.ts';
import { type Footprint, median } from '../report/results.ts';
import { PACKAGE_URL } from './bundle.ts';

const STARTS = 7;

/** Milliseconds from `import` to the first result, in a fresh Node. */
function firstResultMs(setUp: string): number {
  const script = `
    const start = performance.now();
    const nd = await import(${JSON.stringify(PACKAGE_URL)});
    ${setUp}
    const total = nd.add([1, 2, 3], 1).sum();
    const elapsed = performance.now() - start;
    if (total !== 9) throw new Error('wrong first result: ' + total);
    console.log(elapsed);`;
  const once = () => execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' });
  return median(Array.from({ length: STARTS }, () => Number(once())));
}

export function measureFootprint(): Footprint {
  const gzipped = (file: string): number => gzipSync(readFileSync(inRoot('dist', file)), { level: 9 }).length;
  return {
    jsBytes: gzipped('index.js'),
    wasmBytes: gzipped('ndlane.wasm'),
    firstResultMs: firstResultMs(''),
    firstResultWithPoolMs: firstResultMs('await nd.init();'),
  };
}
