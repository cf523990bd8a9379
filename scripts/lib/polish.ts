/** Moves values from local to local and swaps operands, where that makes the code's short phrases more common. */

import type { Instruction, Range } from './ranges.ts';

/** The instructions in the longest phrase that counts. */
const LONGEST = 4;
/** Phrases count up to so many instructions before a function and after it, which is a little under gzip's window. */
const REACH = 14_000;
const ROUNDS = 3;
const LEAST_GAIN = 1e-9;
/** The order of two floats decides which NaN comes out, and that of two vectors may cost a loop a register. */
const COMMUTATIVE = /^i(32|64)\.(add|mul|and|or|xor|eq|ne)$/;
const HASH_BITS = 24;
/** An instruction's code has the number of its local in these bits, and its kind above them. */
const LOCAL_BITS = 16;

/** A function whose ranges have been given locals. */
export interface Numbered {
  instructions: Instruction[];
  numbers: Map<Range, number>;
  /** The locals that each range could have, but for its rivals. */
  choices: Map<Range, number[]>;
}

export const mix = (hash: number, value: number): number => (Math.imul(hash ^ value, 0x9e3779b1) + (hash >>> 15)) | 0;

/** A code for each instruction. Two are equal if their bytes will be, so a branch has its depth for its label. */
function codesOf({ instructions, numbers }: Numbered, kinds: Map<string, number>): Int32Array {
  const labels: string[] = [];
  const codes = Int32Array.from(instructions, ({ text }) => {
    const [name, label] = text.split(' ');
    let kind = name.startsWith('br') ? name + (labels.length - labels.lastIndexOf(label)) : text;
    if (/^(block|loop|if|local\.)/.test(name)) kind = name;
    if (/^(block|loop|if)$/.test(name)) labels.push(label);
    else if (name === 'end') labels.pop();
    if (!kinds.has(kind)) kinds.set(kind, kinds.size + 1);
    return (kinds.get(kind) ?? 0) << LOCAL_BITS;
  });
  for (const [{ uses }, number] of numbers) for (const use of uses) codes[use] |= number;
  return codes;
}

/** How often each phrase occurs, by its hash. */
class Phrases {
  readonly #counts = new Int32Array(2 ** HASH_BITS);

  /** Adds or removes those of `codes` at `starts`, and returns what they cost: less, the more others there are. */
  count(codes: Int32Array, starts: Iterable<number>, change: 1 | -1): number {
    let cost = 0;
    for (const start of starts) {
      const end = Math.min(start + LONGEST, codes.length);
      for (let at = start, hash = 1; at < end; at++) {
        hash = mix(hash, codes[at]);
        const slot = hash >>> (32 - HASH_BITS);
        cost += 1 / (1 + (change > 0 ? ++this.#counts[slot] : this.#counts[slot]--));
      }
    }
    return cost;
  }
}

/** The starts of the phrases that have the instruction `at`. */
const reaching = (at: number) => Array.from({ length: Math.min(LONGEST, at + 1) }, (_, back) => at - back);

/** Tries each range in each other local. The rivals that are in its way take the one that it leaves. */
function polishOne({ numbers, choices }: Numbered, codes: Int32Array, phrases: Phrases): void {
  const starts = new Map([...numbers.keys()].map((range) => [range, [...new Set(range.uses.flatMap(reaching))]]));
  /** Returns what the move adds to the cost. */
  const move = (range: Range, from: number, to: number) => {
    const saved = phrases.count(codes, starts.get(range) ?? [], -1);
    numbers.set(range, to);
    for (const use of range.uses) codes[use] += to - from;
    return phrases.count(codes, starts.get(range) ?? [], 1) - saved;
  };
  const rivalsIn = (range: Range, number: number) => [...range.rivals].filter((rival) => numbers.get(rival) === number);

  for (const [range, own] of choices) {
    for (const to of own) {
      const [from, inWay] = [numbers.get(range) ?? to, rivalsIn(range, to)];
      const canLeave = (rival: Range) => choices.get(rival)?.includes(from) && rivalsIn(rival, from).length === 1;
      if (from === to || !inWay.every(canLeave)) continue;
      const trade = (a: number, b: number) =>
        inWay.reduce((cost, rival) => cost + move(rival, b, a), move(range, a, b));
      if (trade(from, to) > -LEAST_GAIN) trade(to, from);
    }
  }
}

/** Tries the other order for each two locals that an operation takes either way round. */
function orderOperands({ instructions, numbers }: Numbered, codes: Int32Array, phrases: Phrases): void {
  const owners = new Map([...numbers.keys()].flatMap((range) => range.uses.map((use) => [use, range.uses])));
  const isRead = (at: number) => instructions[at].text.startsWith('local.get');
  for (let at = 1; at + 1 < instructions.length; at++) {
    if (!(COMMUTATIVE.test(instructions[at + 1].text) && isRead(at - 1) && isRead(at))) continue;
    const starts = [at, ...reaching(at - 1)];
    const swap = () => {
      const saved = phrases.count(codes, starts, -1);
      codes.subarray(at - 1, at + 1).reverse();
      return phrases.count(codes, starts, 1) - saved;
    };
    const [early, late] = [owners.get(at - 1) ?? [], owners.get(at) ?? []];
    if (swap() > -LEAST_GAIN) swap();
    else [early[early.indexOf(at - 1)], late[late.indexOf(at)]] = [at, at - 1];
  }
}

/** Improves the `numbers` of `functions`, which are in the module's order. */
export function polish(functions: Numbered[]): void {
  const kinds = new Map<string, number>();
  const codes = functions.map((numbered) => codesOf(numbered, kinds));
  const offsets = [0];
  for (const [index, { length }] of codes.entries()) offsets.push(offsets[index] + length);
  for (let round = 0; round < ROUNDS; round++) {
    const phrases = new Phrases();
    let [first, end] = [0, 0];
    functions.forEach((numbered, index) => {
      for (; end <= index || offsets[end + 1] - offsets[index] < REACH; end++) {
        phrases.count(codes[end], codes[end].keys(), 1);
      }
      for (; offsets[index] - offsets[first] > REACH; first++) phrases.count(codes[first], codes[first].keys(), -1);
      polishOne(numbered, codes[index], phrases);
      orderOperands(numbered, codes[index], phrases);
    });
  }
}
