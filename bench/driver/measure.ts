/** Runs one case on every entrant, in interleaved rounds. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../cases/case.ts';
import { makeInputs } from '../cases/inputs.ts';
import { expectedOf, toleranceOf } from '../cases/reference.ts';
import type { Absence, Task } from '../contestant/protocol.ts';
import { labelOf, median, type Row } from '../report/results.ts';
import type { Entrant } from './entrant.ts';

export interface Pace {
  rounds: number;
  /** How long each entrant runs in a round. */
  sliceMs: number;
}

/** An entrant whose calls have taken this long sits out the remaining rounds. */
const BUDGET_MS = 1000;
/** Short, so that the machine's speed is the same in both slices of a pair. */
const SCALING_SLICE_MS = 4;

function writeTask(spec: Case, folder: string): Task {
  const write = (name: string, values: NodeJS.ArrayBufferView): string => {
    writeFileSync(join(folder, name), values);
    return join(folder, name);
  };
  const inputs = makeInputs(spec);
  const expected = expectedOf(spec, inputs);
  const resultBytes = expected.length * (spec.dtype === 'float64' ? 8 : 4);
  return {
    spec,
    inputFiles: inputs.map(({ values }, position) => write(`input-${position}.bin`, values)),
    expectedFile: write('expected.bin', expected),
    tolerance: toleranceOf(spec),
    movedBytes: inputs.reduce((bytes, { values }) => bytes + values.byteLength, resultBytes),
  };
}

/** `folder` takes the case's files. */
export async function measure(
  spec: Case,
  entrants: Entrant[],
  { rounds, sliceMs }: Pace,
  folder: string,
): Promise<Pick<Row, 'outcomes' | 'scaling'>> {
  const task = writeTask(spec, folder);
  const runs = entrants.map((entrant) => ({
    entrant,
    samples: [] as number[],
    spentMs: 0,
    absence: undefined as Absence | undefined,
  }));

  /** Takes `step` for each entrant in turn that is still in the case. */
  async function inTurn(order: typeof runs, step: (run: (typeof runs)[number]) => Promise<unknown>): Promise<void> {
    for (const run of order.filter(({ absence }) => !absence)) {
      await step(run).catch((error: Error) => {
        run.absence = { status: 'failed', note: error.message };
      });
    }
  }

  await inTurn(runs, async (run) => {
    const { locate } = run.entrant.host;
    const own = { ...task, inputFiles: task.inputFiles.map(locate), expectedFile: locate(task.expectedFile) };
    await run.entrant.start();
    const state = await run.entrant.ask('prepare', { task: own, warmMs: 3 * sliceMs });
    if (state.status === 'ready') return;
    run.absence = state;
    await run.entrant.ask('release', {});
  });
  for (let round = 0; round < rounds; round++) {
    // The order turns round, so that nobody always follows the same neighbour.
    await inTurn(round % 2 ? runs.toReversed() : runs, async (run) => {
      if (run.spentMs > Math.max(BUDGET_MS, 3 * rounds * sliceMs)) return;
      const start = performance.now();
      run.samples.push(...(await run.entrant.ask('time', { sliceMs })));
      run.spentMs += performance.now() - start;
    });
  }
  let scaling: number | undefined;
  const mostThreads = Math.max(2, ...entrants.map(({ lane }) => lane.threads));
  await inTurn(runs, async ({ entrant }) => {
    if (entrant.lane.library === 'ndlane' && entrant.lane.threads === mostThreads) {
      const pairs = Math.ceil((rounds * sliceMs) / SCALING_SLICE_MS);
      scaling = median(await entrant.ask('scale', { pairs, sliceMs: SCALING_SLICE_MS }));
    }
    await entrant.ask('release', {});
  });

  const outcomes: Row['outcomes'] = Object.fromEntries(
    runs.map(({ entrant, samples, absence }) => [
      labelOf(entrant.lane),
      absence ?? { status: 'timed', min: Math.min(...samples), median: median(samples), samples: samples.length },
    ]),
  );
  return { outcomes, scaling };
}
