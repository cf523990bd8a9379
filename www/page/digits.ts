/** The Digits tab. */

import { element, find, paint } from './dom.ts';
import { barChart } from './figures.ts';
import * as format from './format.ts';
import { offerJob } from './job.ts';

const meanImage = (image: ImageData, digit: number): HTMLElement =>
  paint(element('canvas', { role: 'img', ariaLabel: `The mean ${digit}` }), image);

export function startDigits(): void {
  offerJob(find('#digits'), {
    async run(engine, outcome) {
      const { steps, mean, std, pictures, correct, tested } = await engine.call('digits');
      const score = [
        element('strong', {}, format.count(correct)),
        ` of ${format.count(tested)} test images are right. `,
      ];
      const pixels = `The pixels have mean ${mean.toFixed(4)} and standard deviation ${std.toFixed(4)}.`;
      const bars = steps.map(({ name, ms }) => ({ label: name, length: ms, value: format.duration(ms) }));
      outcome.append(
        element('div', { className: 'means' }, ...pictures.map(meanImage)),
        element('p', { className: 'score' }, ...score, pixels),
        barChart(['Time of each step'], bars),
      );
      return `Computed in ${format.duration(steps.reduce((total, { ms }) => total + ms, 0))}`;
    },
  });
}
