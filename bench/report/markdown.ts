import type { SuiteName } from '../cases/suites.ts';
import { bySuite, type Results } from './results.ts';
import { describeFootprint, summarise } from './summary.ts';
import { ratiosTable, timesTable } from './tables.ts';

const TITLES: Record<SuiteName, string> = {
  core: 'Core cases',
  shapes: 'Awkward shapes',
  tenfold: 'Awkward shapes at ten times the size',
  rows: 'Rows',
  small: 'Small arrays',
  sizes: 'From 16 to 16M elements',
  jobs: 'Whole jobs',
};

const LEGEND = `Times are the least µs a call. "×2" after a name is its thread count. "vs" is how many times faster ndlane is.
"Scaling" is ndlane on all threads against one. "Of copy" is its time over that of a one-thread memory copy of as many
bytes. † is left out of the means.`;

/** `everyTime` adds a table of each library's minimum and median. */
export function toMarkdown(results: Results, { everyTime }: { everyTime: boolean }): string {
  const blocks = bySuite(results).flatMap(([suite, rows]) => [
    `### ${TITLES[suite]}`,
    ...(everyTime ? ['Least µs a call, and the median in brackets:', timesTable(rows, results.lanes)] : []),
    ratiosTable(rows),
    summarise(rows).join('\n'),
  ]);
  const footprint = results.footprint ? ['### Size and start-up', describeFootprint(results.footprint).join('\n')] : [];
  return `${[results.machine, LEGEND, ...blocks, ...footprint].filter(Boolean).join('\n\n')}\n`;
}
