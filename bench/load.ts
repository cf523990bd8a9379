/** `npm run bench -- --load [MEGABYTES]` shows the peak memory and the time of `load`, for files of 1 GB by default. */

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '../scripts/lib/server.ts';
import { root } from '../scripts/lib/shell.ts';

interface Measurement {
  milliseconds: number;
  /** Resident bytes of the whole process, Node included. */
  peak: number;
  /** The same, once every array has been summed. */
  peakInUse: number;
  sum: number;
}

const TENSORS = 100;
const elements = Math.round((Number(process.argv[2] ?? 1000) * 1e6) / 4 / TENSORS) * TENSORS;

/** A peak never falls, so each step has a process of its own. */
async function inNewProcess(body: string, ...args: string[]): Promise<string> {
  const script = `import * as fs from 'node:fs'; import * as nd from 'ndlane';
    const [, path, url] = process.argv; await nd.init(); ${body}`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, ...args], {
    cwd: root,
  });
  return stdout;
}

const whole = `nd.ones([${elements}], { dtype: 'float32' })`;
const layer = `nd.ones([${elements / TENSORS}], { dtype: 'float32' })`;
const layers = `Object.fromEntries(Array(${TENSORS}).fill(${layer}).entries())`;
const FILES: Record<string, string> = {
  'one.npy': whole,
  'one.safetensors': `{ a: ${whole} }`,
  [`${TENSORS}.safetensors`]: layers,
  [`${TENSORS}.npz`]: layers,
};
const SOURCES: Record<string, string> = { path: 'path', URL: 'url', Blob: 'await fs.openAsBlob(path)' };

const measuring = (source: string): string => `
  const start = performance.now();
  const contents = await nd.load(${source});
  const [milliseconds, peak] = [performance.now() - start, process.resourceUsage().maxRSS * 1024];
  const arrays = contents instanceof nd.NDArray ? [contents] : Object.values(contents);
  const sum = arrays.reduce((sum, a) => sum + a.sum({ dtype: 'float64' }), 0);
  console.log(JSON.stringify({ milliseconds, peak, peakInUse: process.resourceUsage().maxRSS * 1024, sum }));`;
const READ_FILE = `
  const start = performance.now();
  await fs.promises.readFile(path);
  console.log(performance.now() - start);`;

const folder = mkdtempSync(join(tmpdir(), 'ndlane-load-'));
const server = await serve(folder);
try {
  console.log('| File | Source | Peak RSS / file size | After using every array | Time | Time / `fs.readFile` |');
  console.log('| --- | --- | --- | --- | --- | --- |');
  for (const [name, value] of Object.entries(FILES)) {
    const path = join(folder, name);
    await inNewProcess(`await nd.save(path, ${value});`, path);
    const { size } = statSync(path);
    const plainRead = Number(await inNewProcess(READ_FILE, path));
    for (const [title, source] of Object.entries(SOURCES)) {
      const measured: Measurement = JSON.parse(await inNewProcess(measuring(source), path, server.url + name));
      const { milliseconds, peak, peakInUse, sum } = measured;
      if (sum !== elements) throw new Error(`${name} from a ${title} sums to ${sum}, not ${elements}`);
      const [ofPeak, ofUse, ofTime] = [peak / size, peakInUse / size, milliseconds / plainRead].map((ratio) =>
        ratio.toFixed(2),
      );
      console.log(`| ${name} | ${title} | ${ofPeak} | ${ofUse} | ${Math.round(milliseconds)} ms | ${ofTime} |`);
    }
    rmSync(path);
  }
} finally {
  await server.close();
  rmSync(folder, { recursive: true });
}
