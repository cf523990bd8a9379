/** Writes the API reference. */

import type { Entry } from './api.ts';

/** Each section's title, and the families that it holds. */
const SECTIONS: [string, RegExp][] = [
  ['Runtime and memory', /^(runtime\/|errors|ops\/memory)/],
  ['NDArray', /^(ndarray|ops\/(elements|export|writes|print))/],
  ['Create', /^ops\/create/],
  ['Views', /^ops\/(views|parts)/],
  ['Copies', /^ops\/(copies|repetition|diagonals)/],
  ['Element-wise', /^ops\/(binary|unary|math|select)/],
  ['Fusion', /^ops\/fuse/],
  ['Reductions', /^ops\/(reduce|distribution|running)/],
  ['Indexing', /^ops\/indexing/],
  ['Order', /^ops\/order/],
  ['Products and distances', /^ops\/(products|distances)/],
  ['Networks', /^ops\/(networks|bias)/],
  ['Random', /^ops\/random/],
  ['From ND4J', /^ops\/nd4j/],
  ['Files and other libraries', /^io\//],
];

const INTRODUCTION = `# API reference

Generated from the TSDoc by \`npm run docs\`. The [guide](guide.md) has the rules that hold for every operation. Braces
list a call's options, all optional. A function marked † is also a method of its first argument: \`a.add(b)\`. Below,
\`a\` is an \`NDArray\` and \`rng\` a generator.`;

function entryText({ name, parameters, isMethodToo, text, examples }: Entry): string {
  const blocks = examples.map((example) => `\`\`\`js\n${example}\n\`\`\``);
  return [`### \`${name}${parameters}\`${isMethodToo ? ' †' : ''}`, text, ...blocks].join('\n\n');
}

export function referenceText(entries: Entry[]): string {
  const stray = entries.find(({ family }) => !SECTIONS.some(([, families]) => families.test(family)));
  if (stray) throw new Error(`No section of the reference holds ${stray.name}, of js/${stray.family}.ts`);
  const contents = SECTIONS.map(([title]) => `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`).join(' · ');
  const sections = SECTIONS.flatMap(([title, families]) => [
    `## ${title}`,
    ...entries.filter(({ family }) => families.test(family)).map(entryText),
  ]);
  return `${[INTRODUCTION, contents, ...sections].join('\n\n')}\n`;
}
