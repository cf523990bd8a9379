/** What a suite comes to: the geometric means, and the cases that stand out, a line each. */

import { type Footprint, geometricMean, type Standing, verdictOf } from './results.ts';
import { figure, times } from './tables.ts';

type Ratio = 'overPeer' | 'overPeerAlone' | 'overNumpy' | 'overLoop' | 'scaling' | 'ofCopy' | 'ofCopyAlone';
type Entry = { name: string; ratio: number };

const COPY_LIMIT = 1.5;
const THREAD_COST_LIMIT = 1.05;
const COMPUTE_BOUND = /^(sqrt|std axis 0 \[2048|matmul large)/;

function entries(rows: Standing[], key: Ratio): Entry[] {
  return rows.flatMap(({ spec: { name }, [key]: ratio }) => (ratio === undefined ? [] : [{ name, ratio }]));
}

const listed = (list: Entry[]): string => list.map(({ name, ratio }) => `${name} ${times(ratio)}`).join('; ') || 'none';

function speedUp(title: string, list: Entry[]): string[] {
  if (list.length === 0) return [];
  const mean = times(geometricMean(list.map(({ ratio }) => ratio)));
  const worstFirst = list.toSorted((a, b) => a.ratio - b.ratio);
  const those = (verdict: string) => listed(worstFirst.filter(({ ratio }) => verdictOf(ratio) === verdict));
  return [
    `- ${title}: **${mean}** (geometric mean of ${list.length})`,
    `  - Lost: ${those('lost')}`,
    `  - Tied: ${those('tied')}`,
  ];
}

function exceptions(title: string, list: Entry[], isException: (ratio: number) => boolean): string[] {
  const found = list.filter(({ ratio }) => isException(ratio));
  return list.length === 0 ? [] : [`- ${title} (${found.length} of ${list.length}): ${listed(found)}`];
}

export function summarise(rows: Standing[]): string[] {
  const counted = rows.filter(({ spec }) => !spec.aside);
  const scaling = entries(rows, 'scaling');
  const computeBound = scaling.filter(({ name }) => COMPUTE_BOUND.test(name));
  const overCopy = (ratio: number) => ratio > COPY_LIMIT;
  const faults = rows.flatMap(({ spec, outcomes }) =>
    Object.entries(outcomes).flatMap(([label, outcome]) =>
      outcome.status === 'wrong' || outcome.status === 'failed'
        ? [`- Not counted: ${label}, ${spec.name}, ${outcome.status}: ${outcome.note.split('\n')[0]}`]
        : [],
    ),
  );
  return [
    ...speedUp('Against the fastest peer of each case', entries(counted, 'overPeer')),
    ...speedUp('On one thread, against the fastest one-thread peer', entries(counted, 'overPeerAlone')),
    ...speedUp('Against native NumPy', entries(counted, 'overNumpy')),
    ...speedUp('Against a plain JS loop', entries(counted, 'overLoop')),
    ...exceptions(`Over ${COPY_LIMIT}× a memory copy`, entries(rows, 'ofCopy'), overCopy),
    ...exceptions(`Over ${COPY_LIMIT}× a memory copy on one thread`, entries(rows, 'ofCopyAlone'), overCopy),
    ...exceptions('Over 5% slower on all threads than on one', scaling, (ratio) => 1 / ratio > THREAD_COST_LIMIT),
    ...(computeBound.length > 0 ? [`- Scaling of compute-bound cases: ${listed(computeBound)}`] : []),
    ...faults,
  ];
}

export function describeFootprint({ jsBytes, wasmBytes, firstResultMs, firstResultWithPoolMs }: Footprint): string[] {
  const size = (bytes: number) => `${figure(bytes / 1000)} KB`;
  return [
    `- Download, gzipped: **${size(jsBytes + wasmBytes)}** (JS ${size(jsBytes)}, wasm ${size(wasmBytes)})`,
    `- From \`import\` to the first result in Node: **${figure(firstResultMs)} ms**` +
      ` (${figure(firstResultWithPoolMs)} ms with \`await nd.init()\`, which waits for the threads)`,
  ];
}
