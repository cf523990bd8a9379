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

/** What one entrant has done in a case. */
interface Run {
  entrant: Entrant;
  samples: number[];
  spentMs: number;
  absence?: Absence;
}

/** Takes `step` for each entrant in turn that is still in the case. */
async function inTurn(runs: Run[], step: (run: Run) => Promise<unknown>): Promise<void> {
  for (const run of runs.filter(({ absence }) => !absence)) {
    await step(run).catch((error: Error) => {
      run.absence = { status: 'failed', note: error.message };
    });
  }
}

async function prepare(run: Run, task: Task, warmMs: number): Promise<void> {
  const { locate } = run.entrant.host;
  const own = { ...task, inputFiles: task.inputFiles.map(locate), expectedFile: locate(task.expectedFile) };
  await run.entrant.start();
  const state = await run.entrant.ask('prepare', { task: own, warmMs });
  if (state.status === 'ready') return;
  run.absence = state;
  await run.entrant.ask('release', {});
}

/** A case, and the times that its passes have gathered. */
export class Measurement {
  readonly #runs: Run[];
  readonly #scalings: number[] = [];

  constructor(
    readonly spec: Case,
    entrants: Entrant[],
    readonly pace: Pace,
  ) {
    this.#runs = entrants.map((entrant) => ({ entrant, samples: [], spentMs: 0 }));
  }

  /** Takes the rounds that fall to `pass`, which is one of `passes`. `folder` takes the case's files. */
  async take(pass: number, passes: number, folder: string): Promise<void> {
    const { rounds, sliceMs } = this.pace;
    const [first, end] = [pass, pass + 1].map((done) => Math.ceil((rounds * done) / passes));
    if (first === end) return;
    const hasTime = ({ spentMs }: Run) => spentMs <= Math.max(BUDGET_MS, 3 * rounds * sliceMs);
    const runs = this.#runs.filter(hasTime);
    const task = writeTask(this.spec, folder);

    await inTurn(runs, (run) => prepare(run, task, 3 * sliceMs));
    for (let round = first; round < end; round++) {
      // The order turns round, so that nobody always follows the same neighbour.
      await inTurn((round % 2 ? runs.toReversed() : runs).filter(hasTime), async (run) => {
        const start = performance.now();
        run.samples.push(...(await run.entrant.ask('time', { sliceMs })));
        run.spentMs += performance.now() - start;
      });
    }
    const mostThreads = Math.max(2, ...this.#runs.map(({ entrant }) => entrant.lane.threads));
    await inTurn(runs, async ({ entrant }) => {
      if (entrant.lane.library === 'ndlane' && entrant.lane.threads === mostThreads) {
        const pairs = Math.ceil(((end - first) * sliceMs) / SCALING_SLICE_MS);
        this.#scalings.push(...(await entrant.ask('scale', { pairs, sliceMs: SCALING_SLICE_MS })));
      }
      await entrant.ask('release', {});
    });
  }

  get result(): Pick<Row, 'spec' | 'outcomes' | 'scaling'> {
    const outcomes: Row['outcomes'] = Object.fromEntries(
      this.#runs.map(({ entrant, samples, absence }) => [
        labelOf(entrant.lane),
        absence ?? { status: 'timed', min: Math.min(...samples), median: median(samples), samples: samples.length },
      ]),
    );
    return { spec: this.spec, outcomes, scaling: this.#scalings.length > 0 ? median(this.#scalings) : undefined };
  }
}
