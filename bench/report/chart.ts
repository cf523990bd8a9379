/** A bar for each case: how many times faster ndlane is than the fastest peer, on a log scale. */

import { bySuite, geometricMean, type Results, verdictOf } from './results.ts';
import { times } from './tables.ts';

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [860, 330, 690, 76, 21];

// The chart paints its own background: an image cannot see the theme of the page that shows it.
const STYLE = `
  text { font: 12px system-ui, sans-serif; fill: #1f2328 }
  .title { font-size: 16px; font-weight: 600 } .quiet { fill: #59636e }
  .paper { fill: #fff } line { stroke: #d9dee3 } line.even { stroke: #59636e }
  .won { fill: #0f8a7a } .tied { fill: #8c959f } .lost { fill: #cf4a22 }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .quiet { fill: #9198a1 } .paper { fill: #0d1117 }
    line { stroke: #2a313c } line.even { stroke: #9198a1 } .won { fill: #2dc4ae } .lost { fill: #f0764f }
  }`;

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Charts the first suite of the run. */
export function toChart(results: Results): string {
  const bars = (bySuite(results)[0]?.[1] ?? [])
    .flatMap(({ spec, overPeer, peer }) => (overPeer && peer && !spec.aside ? [{ spec, peer, ratio: overPeer }] : []))
    .sort((a, b) => b.ratio - a.ratio);
  if (bars.length === 0) throw new Error('The chart needs a case that both ndlane and a peer ran.');

  const ratios = bars.map(({ ratio }) => ratio);
  const lowest = Math.floor(Math.log2(Math.min(1, ...ratios)));
  const highest = Math.ceil(Math.log2(Math.max(2, ...ratios)));
  const x = (ratio: number) => Math.round(LEFT + ((Math.log2(ratio) - lowest) / (highest - lowest)) * (RIGHT - LEFT));
  const bottom = TOP + bars.length * ROW;
  const title = `ndlane against the fastest peer of each case: ${times(geometricMean(ratios))} in the geometric mean`;

  const grid = Array.from({ length: highest - lowest + 1 }, (_, step) => 2 ** (lowest + step)).flatMap((tick) => [
    `<line${tick === 1 ? ' class="even"' : ''} x1="${x(tick)}" x2="${x(tick)}" y1="${TOP - 4}" y2="${bottom}"/>`,
    `<text class="quiet" x="${x(tick)}" y="${TOP - 10}" text-anchor="middle">${tick}×</text>`,
  ]);
  const rows = bars.flatMap(({ spec, peer, ratio }, index) => {
    const y = TOP + index * ROW;
    const [from, to] = [x(Math.min(1, ratio)), x(Math.max(1, ratio))];
    return [
      `<text x="${LEFT - 10}" y="${y + 12}" text-anchor="end">${escaped(spec.name)}</text>`,
      `<rect class="${verdictOf(ratio)}" x="${from}" y="${y + 1}" width="${Math.max(1, to - from)}" height="14" rx="2"/>`,
      `<text x="${to + 6}" y="${y + 12}">${times(ratio)} <tspan class="quiet">${escaped(peer.label)}</tspan></text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 14}" width="${WIDTH}" role="img">`,
    `<title>${title}</title>`,
    `<style>${STYLE}</style>`,
    '<rect class="paper" width="100%" height="100%" rx="6"/>',
    `<text class="title" x="16" y="26">${title}</text>`,
    `<text class="quiet" x="16" y="44">${escaped(results.machine)}</text>`,
    ...grid,
    ...rows,
    '</svg>\n',
  ].join('\n');
}
