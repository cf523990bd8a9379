/** The results as tables of text, which read in a terminal and as Markdown. */

import { type Lane, labelOf, type Standing, type Timing } from './results.ts';

type Column = [heading: string, cell: (row: Standing) => string | undefined];

/** Three significant digits, or all of a longer whole number. */
export const figure = (value: number): string => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));
export const times = (ratio?: number): string | undefined =>
  ratio === undefined ? undefined : `${ratio.toFixed(ratio < 10 ? 2 : ratio < 100 ? 1 : 0)}×`;

const least = (timing?: Timing): string | undefined => timing && figure(timing.min);
const NAME: Column = ['Case', ({ spec }) => spec.name + (spec.aside ? ' †' : '')];

/** Leaves out the columns that have nothing to show. */
function table(columns: Column[], rows: Standing[]): string {
  const filled = columns
    .map(([heading, cell]) => [heading, ...rows.map((row) => cell(row) ?? '')])
    .filter((cells) => cells.slice(1).some(Boolean))
    .map((cells) => {
      const width = Math.max(3, ...cells.map((cell) => cell.length));
      const isText = !cells.some((cell) => /^\d/.test(cell));
      const [heading, ...body] = cells.map((cell) => (isText ? cell.padEnd(width) : cell.padStart(width)));
      return [heading, isText ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`, ...body];
    });
  return filled[0].map((_, line) => `| ${filled.map((cells) => cells[line]).join(' | ')} |`).join('\n');
}

/** Every lane's least time, with its median in brackets. */
export function timesTable(rows: Standing[], lanes: Lane[]): string {
  const columns = lanes.map(labelOf).map((label): Column => {
    const cell = ({ outcomes: { [label]: outcome } }: Standing) => {
      if (outcome?.status === 'timed') return `${figure(outcome.min)} (${figure(outcome.median)})`;
      return label === 'copy' && outcome?.status === 'missing' ? undefined : outcome?.status;
    };
    return [label, cell];
  });
  return table([NAME, ...columns], rows);
}

export function ratiosTable(rows: Standing[]): string {
  const perElement = ({ suite, nanosPerElement }: Standing) =>
    ['shapes', 'tenfold', 'sizes'].includes(suite) && nanosPerElement ? figure(nanosPerElement) : undefined;
  return table(
    [
      NAME,
      ['ndlane µs', (row) => least(row.ours)],
      ['ns/element', perElement],
      ['Peer µs', (row) => least(row.peer)],
      ['Fastest peer', (row) => row.peer?.label],
      ['vs peer', (row) => times(row.overPeer)],
      ['vs peer, 1 thread', (row) => times(row.overPeerAlone)],
      ['vs NumPy', (row) => times(row.overNumpy)],
      ['vs JS loop', (row) => times(row.overLoop)],
      ['Scaling', (row) => times(row.scaling)],
      ['Of copy', (row) => times(row.ofCopy)],
      ['Of copy, 1 thread', (row) => times(row.ofCopyAlone)],
    ],
    rows,
  );
}
