/** A whole run: starts the hosts, measures each case, and leaves nothing behind. */

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { inRoot } from '../../scripts/lib/shell.ts';
import { type Results, standingOf } from '../report/results.ts';
import { figure, times } from '../report/tables.ts';
import { chromiumHost } from './chromium-host.ts';
import { Entrant } from './entrant.ts';
import { measureFootprint } from './footprint.ts';
import { Measurement } from './measure.ts';
import type { Options } from './options.ts';
import { nodeHost, pythonHost } from './process-hosts.ts';

function makeScratchFolder(): string {
  // Inside `bench`, so that the contestants bundled into it find the peers.
  mkdirSync(inRoot('bench/build'), { recursive: true });
  const folder = mkdtempSync(inRoot('bench/build/run-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function runBenchmark(options: Options): Promise<Results> {
  const { cases, passes, paceOf, takesPart } = options;
  const wanted = options.lanes.filter((lane) => cases.some(({ suite }) => takesPart(lane, suite)));
  const folder = makeScratchFolder();
  const host = await (options.chromium ? chromiumHost : nodeHost)(folder);
  const wantsNumpy = wanted.some(({ library }) => library === 'numpy');
  const python = wantsNumpy ? pythonHost() : undefined;
  if (wantsNumpy && !python) console.error('Native NumPy is left out: python3 (or $PYTHON) cannot import NumPy 2.');

  const entrants = wanted.flatMap((lane) => {
    const own = lane.library === 'numpy' ? python : host;
    return own ? [new Entrant(lane, own)] : [];
  });
  const lanes = entrants.map(({ lane }) => lane);
  const closeAll = () => Promise.all(entrants.map((entrant) => entrant.close()));
  // A stopped process would never notice that the driver has gone.
  process.on('exit', closeAll);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

  const measured = cases.map(({ suite, spec }) => {
    const field = entrants.filter(({ lane }) => takesPart(lane, suite));
    return { suite, measurement: new Measurement(spec, field, paceOf(suite)) };
  });
  try {
    // An entrant that fails here is tried again for each case, which records the cause.
    await Promise.allSettled(entrants.map((entrant) => entrant.start()));
    for (let pass = 0; pass < passes; pass++) {
      for (const [index, { suite, measurement }] of measured.entries()) {
        await measurement.take(pass, passes, folder);
        const { spec, ours, overPeer } = standingOf({ suite, ...measurement.result }, lanes);
        const progress = [
          `${pass * cases.length + index + 1}/${passes * cases.length}`,
          spec.name,
          ours && `${figure(ours.min)} µs`,
          times(overPeer),
        ];
        console.error(progress.filter(Boolean).join('  '));
      }
    }
  } finally {
    await closeAll();
    await host.close();
  }

  const rows = measured.map(({ suite, measurement }) => ({ suite, ...measurement.result }));
  const machine = [cpus()[0]?.model.trim(), `${availableParallelism()} cores`, host.name, python?.name];
  const footprint = options.footprint ? measureFootprint() : undefined;
  return { machine: machine.filter(Boolean).join(', '), lanes, rows, footprint };
}
