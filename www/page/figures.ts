/** Facts, histograms and bar charts. */

import type { Description } from '../protocol.ts';
import { element } from './dom.ts';
import * as format from './format.ts';

function fact(term: string, value: string, className = ''): HTMLElement {
  return element('div', { className }, element('dt', {}, term), element('dd', {}, value));
}

export function layoutFacts({ shape, strides, dtype, nbytes, layout }: Description): HTMLElement {
  return element(
    'dl',
    { className: 'facts' },
    fact('shape', format.list(shape), 'wide'),
    fact('dtype', dtype),
    fact('size', format.bytes(nbytes)),
    fact('strides', format.list(strides), 'wide'),
    fact('layout', layout, 'wide'),
  );
}

export function valueFacts({ stats }: Description): HTMLElement {
  const moments = (['min', 'max', 'mean', 'std'] as const).map((name) => fact(name, format.number(stats[name])));
  const counts = { zeros: stats.zeros, negative: stats.negatives, NaN: stats.nans, infinite: stats.infs };
  const tallies = Object.entries(counts).map(([name, count]) => fact(name, format.count(count)));
  return element('dl', { className: 'facts' }, ...moments, ...tallies);
}

/** The ends of a range, around `middle`. */
export function scale([least, greatest]: [number, number], middle: Node | string): HTMLElement {
  const end = (value: number): HTMLElement => element('span', {}, format.number(value));
  return element('div', { className: 'scale' }, end(least), middle, end(greatest));
}

export function histogram({ histogram: counts, stats: { min, max } }: Description): HTMLElement {
  const most = Math.max(...counts);
  // A root keeps the rare values in sight beside a common one.
  const bar = (count: number): HTMLElement =>
    element('div', { style: `height: ${100 * Math.sqrt(count / most)}%`, title: format.count(count) });
  const ariaLabel = `Histogram of ${counts.length} bins from ${format.number(min)} to ${format.number(max)}`;
  const bars = element('div', { className: 'histogram', role: 'img', ariaLabel }, ...counts.map(bar));
  return element('figure', {}, bars, scale([min, max], 'histogram, √count'));
}

export interface Bar {
  label: string;
  length: number;
  value: string;
}

export function barChart(heading: (Node | string)[], bars: Bar[]): HTMLElement {
  const longest = Math.max(...bars.map(({ length }) => length));
  const row = ({ label, length, value }: Bar): HTMLElement => {
    const bar = element('div', { style: `width: ${(100 * length) / longest}%` });
    return element('div', { className: 'bar' }, element('span', {}, label), bar, element('span', {}, value));
  };
  return element('section', { className: 'chart' }, element('h3', {}, ...heading), ...bars.map(row));
}
