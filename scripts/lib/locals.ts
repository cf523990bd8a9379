/**
 * Keeps each value in the local that its like has in the code just before, so that gzip finds longer repeats. Hosts
 * give values their registers anew, whichever locals they had.
 */

import { mix, type Numbered, polish } from './polish.ts';
import { append, instructionsOf, type Range, rangesOf } from './ranges.ts';

/** How many instructions before and after a use make its context, and how much a match of so many counts. */
const CONTEXTS = [
  ...[1, 2, 5].flatMap((reach) => [
    { before: reach, after: 0, weight: 1 },
    { before: 0, after: reach, weight: 1 },
  ]),
  { before: 1, after: 1, weight: 1 },
  { before: 2, after: 2, weight: 1 },
  { before: 4, after: 4, weight: 2 },
  { before: 10, after: 10, weight: 4 },
];
/** About the instructions in gzip's 32 KB. */
const WINDOW = 16_000;
const MOST_MATCHES = 16;
/** With fewer votes from earlier functions, a range waits for those of its own. */
const CLEAR_VOTES = 2;

/** A function's first line, the declarations of its locals, and the rest. */
const FUNCTION = /^( \(func .*\n)((?: {2}\(local .*\n)*)((?: {2}.*\n)*)/gm;
const DECLARATION = /\((param|local) (\S+) (\w+)\)/g;
/** The name in a read or write of a local. */
const ACCESSED = /(?<=\blocal\.\w+ )[^\s)]+/;

interface Variable {
  name: string;
  type: string;
  isParameter: boolean;
}

/** Votes for the number of a local. */
interface Wish {
  range: Range;
  number: number;
  votes: number;
}

const variablesIn = (text: string): Variable[] =>
  [...text.matchAll(DECLARATION)].map(([, kind, name, type]) => ({ name, type, isParameter: kind === 'param' }));

const byVotes = (a: Wish, b: Wish): number => b.votes - a.votes;

/** The numbers that locals have had, by their contexts. */
class History {
  readonly #numbers = new Map<number, { at: number; number: number }[]>();
  readonly #kinds = new Map<string, number>();
  /** The contexts of each use in the present function, by its place, and how many instructions came before that. */
  #contexts: number[][] = [];
  #start = 0;

  /** Moves on to the next function, whose instructions name no local or label. */
  enter(instructions: string[]): void {
    this.#start += this.#contexts.length;
    const code = instructions.map((instruction) => {
      if (!this.#kinds.has(instruction)) this.#kinds.set(instruction, this.#kinds.size + 1);
      return this.#kinds.get(instruction) ?? 0;
    });
    const contextsOf = (use: number) =>
      CONTEXTS.map(({ before, after }, kind) =>
        code.slice(Math.max(use - before, 0), use + after + 1).reduce(mix, mix(kind, 1)),
      );
    this.#contexts = instructions.map((instruction, at) => (ACCESSED.test(instruction) ? contextsOf(at) : []));
  }

  /** What the earlier likes of a range's uses suggest for it. */
  wishesOf(range: Range): Wish[] {
    const votes = new Map<number, number>();
    for (const use of range.uses) {
      this.#contexts[use].forEach((context, kind) => {
        const earlier = this.#numbers.get(context)?.slice(-MOST_MATCHES) ?? [];
        const matches = earlier.filter(({ at }) => this.#start + use - at < WINDOW);
        for (const { number } of matches) {
          votes.set(number, (votes.get(number) ?? 0) + CONTEXTS[kind].weight / matches.length);
        }
      });
    }
    return [...votes].map(([number, votes]) => ({ range, number, votes }));
  }

  record(range: Range, number: number): void {
    for (const use of range.uses) {
      for (const context of this.#contexts[use]) append(this.#numbers, context, { at: this.#start + use, number });
    }
  }
}

/** Whether `range` could have the local of this `number`, but for its rivals. */
type Suits = (range: Range, number: number) => boolean;

/** Gives each range a local that `suits` it, from `variables`. Adds one where none is free. */
function numbered(ranges: Range[], variables: Variable[], suits: Suits, history: History): Map<Range, number> {
  const numbers = new Map<Range, number>();
  const give = (range: Range, number: number) => {
    numbers.set(range, number);
    history.record(range, number);
  };
  const fits = (range: Range, number: number) =>
    suits(range, number) && [...range.rivals].every((rival) => numbers.get(rival) !== number);

  // An argument stays where it arrives.
  for (const range of ranges.filter(({ isInitial }) => isInitial)) {
    const number = variables.findIndex(({ name, isParameter }) => isParameter && name === range.name);
    if (number >= 0) give(range, number);
  }
  for (const { range, number, votes } of ranges.flatMap((range) => history.wishesOf(range)).sort(byVotes)) {
    if (votes >= CLEAR_VOTES && !numbers.has(range) && fits(range, number)) give(range, number);
  }
  for (const range of ranges.filter((range) => !numbers.has(range)).sort((a, b) => b.uses.length - a.uses.length)) {
    const wished = history.wishesOf(range).sort(byVotes);
    const free = [...wished.map(({ number }) => number), ...variables.keys()].find((number) => fits(range, number));
    const type = variables.find(({ name }) => name === range.name)?.type ?? '';
    give(range, free ?? variables.push({ name: `$added${variables.length}`, type, isParameter: false }) - 1);
  }
  return numbers;
}

/** Numbers the ranges of a function. `written` gives its text, with the numbers that they have by then. */
function renumbered([, head, declarations, body]: string[], history: History): Numbered & { written(): string } {
  const variables = variablesIn(head + declarations);
  const original = new Map(variables.map((variable) => [variable.name, variable]));
  const typeOf = (name: string) => original.get(name)?.type ?? '';
  const suits: Suits = ({ name, isInitial }, number) =>
    variables[number]?.type === typeOf(name) &&
    (!isInitial ||
      (original.get(name)?.isParameter ? variables[number].name === name : !variables[number].isParameter));
  const lines = body.match(/.*\n/g) ?? ([] as string[]);
  const instructions = instructionsOf(lines);
  history.enter(instructions.map(({ text }) => text.replace(ACCESSED, typeOf).replace(/\$(block|label)\d*/g, '')));
  const numbers = numbered(rangesOf(instructions), variables, suits, history);
  const choicesOf = (range: Range) => [...variables.keys()].filter((number) => suits(range, number));
  return {
    instructions,
    numbers,
    choices: new Map([...numbers.keys()].map((range) => [range, choicesOf(range)])),
    written() {
      for (const [{ uses }, number] of numbers) {
        for (const { line } of uses.map((use) => instructions[use])) {
          lines[line] = lines[line].replace(ACCESSED, () => variables[number].name);
        }
      }
      const locals = variables.filter(({ isParameter }) => !isParameter);
      return head + locals.map(({ name, type }) => `  (local ${name} ${type})\n`).join('') + lines.join('');
    },
  };
}

/** Takes and gives the text that binaryen's `wasm-dis` writes. */
export function withMatchingLocals(text: string): string {
  const history = new History();
  const functions = [...text.matchAll(FUNCTION)].map((match) => renumbered(match, history));
  polish(functions);
  return text.replace(FUNCTION, () => functions.shift()?.written() ?? '');
}
