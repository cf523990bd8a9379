/** `npm run bench`: ndlane beside other libraries. `--help` lists the flags, and `README.md` has the method. */

import { readFileSync, writeFileSync } from 'node:fs';
import { main } from '../scripts/lib/shell.ts';
import { parseOptions, USAGE } from './driver/options.ts';
import { runBenchmark } from './driver/run.ts';
import { toChart } from './report/chart.ts';
import { toMarkdown } from './report/markdown.ts';
import type { Results } from './report/results.ts';

await main(async () => {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) return console.log(USAGE);
  if (options.list) return console.log(options.cases.map(({ suite, spec }) => `${suite}: ${spec.name}`).join('\n'));

  const results: Results = options.from ? JSON.parse(readFileSync(options.from, 'utf8')) : await runBenchmark(options);
  console.log(`\n${toMarkdown(results, { everyTime: true })}`);
  if (options.json) writeFileSync(options.json, `${JSON.stringify(results, null, 2)}\n`);
  if (options.markdown) writeFileSync(options.markdown, toMarkdown(results, { everyTime: false }));
  if (options.chart) writeFileSync(options.chart, toChart(results));

  const ours = results.rows.flatMap(({ outcomes }) =>
    Object.entries(outcomes).filter(([label]) => /^ndlane/.test(label)),
  );
  if (ours.some(([, { status }]) => status !== 'timed')) process.exitCode = 1;
});
