/** The Benchmark tab. */

import type { Race } from '../protocol.ts';
import { element, find } from './dom.ts';
import { barChart } from './figures.ts';
import * as format from './format.ts';
import { offerJob } from './job.ts';

/** Of ndlane on all its threads, which comes last, over the loop. */
const speedUp = ({ times }: Race): number => times[0].ms / times[times.length - 1].ms;
const ratio = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)}×`;

function chart(race: Race): HTMLElement {
  const detail = element('span', { className: 'help' }, race.detail);
  const bars = race.times.map(({ contestant, ms }) => ({
    label: contestant,
    length: 1 / ms,
    value: format.duration(ms),
  }));
  return barChart([race.title, detail, element('strong', {}, ratio(speedUp(race)))], bars);
}

export function startBenchmark(): void {
  let races: Race[] = [];
  offerJob(find('#benchmark'), {
    async run(engine) {
      races = [];
      await engine.call('benchmark');
      const mean = races.reduce((product, race) => product * speedUp(race), 1) ** (1 / races.length);
      return `ndlane has ${ratio(mean)} the speed of the loops, in the geometric mean.`;
    },
    onProgress({ race }, outcome) {
      if (!race) return;
      races.push(race);
      outcome.append(chart(race));
    },
  });
}
