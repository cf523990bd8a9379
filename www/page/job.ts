/** A long computation in a worker of its own, with progress, and one button that starts and stops it. */

import type { Progress } from '../protocol.ts';
import { find } from './dom.ts';
import { Engine, messageOf } from './engine.ts';

export interface Job {
  /** Does the work, fills `outcome`, and gives a closing line. */
  run(engine: Engine, outcome: HTMLElement): Promise<string>;
  onProgress?(progress: Progress, outcome: HTMLElement): void;
}

export function offerJob(panel: HTMLElement, job: Job): void {
  const [start, status, error, outcome] = ['.start', '.status', '.error', '.outcome'].map((name) => find(name, panel));
  const [meter, startLabel] = [find<HTMLProgressElement>('progress', panel), start.textContent];
  const engine = new Engine();
  engine.onProgress = (progress) => {
    if (status.textContent !== progress.label) status.textContent = progress.label;
    if (progress.done === undefined) meter.removeAttribute('value');
    else meter.value = progress.done;
    job.onProgress?.(progress, outcome);
  };

  start.onclick = async () => {
    if (!meter.hidden) return engine.stop();
    [meter.hidden, start.textContent, error.textContent] = [false, 'Stop', ''];
    outcome.replaceChildren();
    engine.onProgress({ label: 'Starting' });
    try {
      status.textContent = await job.run(engine, outcome);
    } catch (thrown) {
      error.textContent = messageOf(thrown);
      status.textContent = error.textContent ? '' : 'Stopped';
    }
    engine.stop();
    [meter.hidden, start.textContent] = [true, startLabel];
  };
}
