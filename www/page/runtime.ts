/** Says what ndlane runs on, and why. */

import { element, find } from './dom.ts';
import { type Engine, messageOf } from './engine.ts';

function pill(text: string, state: 'on' | 'limited'): HTMLElement {
  const made = element('span', { className: 'pill' }, text);
  made.dataset.state = state;
  return made;
}

export async function showRuntime(engine: Engine): Promise<void> {
  try {
    const { version, simd, threads, reason } = await engine.call('info');
    find('#runtime').replaceChildren(
      pill(simd ? 'SIMD on' : 'SIMD off', simd ? 'on' : 'limited'),
      pill(`${threads} thread${threads > 1 ? 's' : ''}${reason ? '' : ', all cores'}`, reason ? 'limited' : 'on'),
    );
    find('#version').textContent = `ndlane ${version}`;
    find('#reason').textContent = reason ? `There are fewer threads than cores, because ${reason}.` : '';
  } catch (error) {
    find('#runtime').replaceChildren(pill('Not running', 'limited'));
    find('#reason').textContent = messageOf(error);
  }
}
