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
  count(codes: Int32Array, starts: readonly number[], change: 1 | -1): number {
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

/** A range with all that a trial needs at hand, as there are millions of those. */
interface Tenant {
  uses: number[];
  /** The starts of the phrases that have its uses. */
  starts: number[];
  number: number;
  choices: number[];
  rivals: Tenant[];
}

function tenantsOf({ numbers, choices }: Numbered): Map<Range, Tenant> {
  const tenants = new Map<Range, Tenant>();
  for (const [range, number] of numbers) {
    const starts = [...new Set(range.uses.flatMap(reaching))];
    tenants.set(range, { uses: range.uses, starts, number, choices: choices.get(range) ?? [], rivals: [] });
  }
  for (const [range, { rivals }] of tenants) {
    for (const rival of range.rivals) rivals.push(tenants.get(rival) as Tenant);
  }
  return tenants;
}

/** Whether `tenant` can have the local that `leaver` has now. */
function canReplace(tenant: Tenant, leaver: Tenant): boolean {
  for (const rival of tenant.rivals) if (rival.number === leaver.number && rival !== leaver) return false;
  return tenant.choices.includes(leaver.number);
}

/** Tries each range in each other local. The rivals that are in its way take the one that it leaves. */
function polishOne(numbered: Numbered, codes: Int32Array, phrases: Phrases): void {
  /** Returns what the move adds to the cost. */
  const move = (tenant: Tenant, to: number) => {
    const saved = phrases.count(codes, tenant.starts, -1);
    for (const use of tenant.uses) codes[use] += to - tenant.number;
    tenant.number = to;
    return phrases.count(codes, tenant.starts, 1) - saved;
  };
  const trade = (tenant: Tenant, inWay: Tenant[], to: number) => {
    const from = tenant.number;
    return inWay.reduce((cost, rival) => cost + move(rival, from), move(tenant, to));
  };

  const tenants = tenantsOf(numbered);
  for (const tenant of tenants.values()) {
    for (const to of tenant.choices) {
      const from = tenant.number;
      const inWay = tenant.rivals.filter(({ number }) => number === to);
      if (from === to || !inWay.every((rival) => canReplace(rival, tenant))) continue;
      if (trade(tenant, inWay, to) > -LEAST_GAIN) trade(tenant, inWay, from);
    }
  }
  for (const [range, { number }] of tenants) numbered.numbers.set(range, number);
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
    const countAll = (own: Int32Array, change: 1 | -1) => phrases.count(own, [...own.keys()], change);
    let [first, end] = [0, 0];
    functions.forEach((numbered, index) => {
      for (; end <= index || offsets[end + 1] - offsets[index] < REACH; end++) countAll(codes[end], 1);
      for (; offsets[index] - offsets[first] > REACH; first++) countAll(codes[first], -1);
      polishOne(numbered, codes[index], phrases);
      orderOperands(numbered, codes[index], phrases);
    });
  }
}
