/** Finds the live ranges of a function's locals: the reads and writes that have to name the same local. */

export interface Instruction {
  /** Without its operands. An `if` stands after its condition, and every block has an `end`. */
  text: string;
  /** The line of the body that has it. */
  line: number;
}

export interface Range {
  /** The local that it had. */
  name: string;
  /** The places of its reads and writes among the instructions. */
  uses: number[];
  /** Whether it reads what the local holds on entry: an argument, or zero. */
  isInitial: boolean;
  /** Those that would overwrite it or be overwritten, and so need other locals. */
  rivals: Set<Range>;
}

/** The place before the first instruction, where every local is written. */
const ENTRY = -1;
const NEVER_FALLS_THROUGH = new Set(['br', 'br_table', 'return', 'unreachable', 'else']);

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** The instructions of a body that `wasm-dis` wrote, in the order of the binary: operands first. */
export function instructionsOf(lines: string[]): Instruction[] {
  // Each line that is still open has the instruction that its closing bracket stands for, if any.
  const [instructions, open]: [Instruction[], Instruction[][]] = [[], []];
  lines.forEach((indented, line) => {
    const written = indented.trim();
    if (written === ')') instructions.push(...(open.pop() ?? []));
    else if (written.split('(').length === written.split(')').length) {
      instructions.push({ text: written.slice(1, -1), line });
    } else if (/^\((block|loop)\b/.test(written)) {
      instructions.push({ text: written.slice(1), line });
      open.push([{ text: 'end', line }]);
    } else if (written === '(then' || written === '(else') {
      instructions.push({ text: written === '(then' ? 'if' : 'else', line });
      open.push([]);
    } else open.push([{ text: /^\(if\b/.test(written) ? 'end' : written.slice(1), line }]);
  });
  return instructions;
}

/** For each instruction, those that may run just before it. */
function predecessorsOf(instructions: Instruction[]): number[][] {
  const before: number[][] = [[ENTRY], ...instructions.map(() => [])];
  // The blocks around an instruction, each with those that go to its end. A branch to a loop goes to its start.
  const open: { label?: string; leavers: number[]; branches: number[] }[] = [];
  instructions.forEach(({ text }, at) => {
    const [name, ...labels] = text.split(' ');
    if (!NEVER_FALLS_THROUGH.has(name)) before[at + 1].push(at);
    if (name === 'block' || name === 'loop' || name === 'if') {
      const leavers = name === 'if' ? [at] : [];
      open.push({ label: labels[0], leavers, branches: name === 'loop' ? before[at] : leavers });
    } else if (name === 'else') before[at + 1].push(...open[open.length - 1].leavers.splice(0, 1, at));
    else if (name === 'end') before[at].push(...(open.pop()?.leavers ?? []));
    else if (name.startsWith('br')) {
      for (const label of new Set(labels)) {
        const target = open.findLast((block) => block.label === label);
        if (!target) throw new Error(`\`${text}\` has no block to go to`);
        target.branches.push(at);
      }
    }
  });
  if (open.length > 0) throw new Error('a block has no end');
  return before;
}

/** Groups the `uses` of one local, and the instructions that its values live through, by the value that they share. */
function lifetimesOf(uses: number[], isWrite: (at: number) => boolean, before: number[][]): Set<number>[] {
  const neighbours = new Map<number, number[]>(uses.map((use) => [use, []]));
  // The map grows as this goes back from each read to the writes that reach it.
  for (const [at, own] of neighbours) {
    for (const earlier of at === ENTRY || isWrite(at) ? [] : before[at]) {
      own.push(earlier);
      append(neighbours, earlier, at);
    }
  }
  const lifetimes: Set<number>[] = [];
  for (const use of uses) {
    if (lifetimes.some((lifetime) => lifetime.has(use))) continue;
    const lifetime = new Set([use]);
    for (const at of lifetime) for (const next of neighbours.get(at) ?? []) lifetime.add(next);
    lifetimes.push(lifetime);
  }
  return lifetimes;
}

/** The ranges, in the order of their first uses. */
export function rangesOf(instructions: Instruction[]): Range[] {
  const before = predecessorsOf(instructions);
  const [usesOf, writes] = [new Map<string, number[]>(), new Set<number>()];
  instructions.forEach(({ text }, at) => {
    const [access, name] = text.split(' ');
    if (access.startsWith('local.')) append(usesOf, name, at);
    if (access === 'local.set' || access === 'local.tee') writes.add(at);
  });

  const [ranges, liveAfter]: [Range[], Map<number, Range[]>] = [[], new Map()];
  for (const [name, all] of usesOf) {
    const ownWrites = new Set(all.filter((use) => writes.has(use)));
    for (const lifetime of lifetimesOf(all, (at) => ownWrites.has(at), before)) {
      const uses = all.filter((use) => lifetime.has(use));
      const range: Range = { name, uses, isInitial: lifetime.has(ENTRY), rivals: new Set() };
      ranges.push(range);
      for (const at of lifetime) if (writes.has(at)) append(liveAfter, at, range);
    }
  }
  // Two ranges clash only if one is written while the other is live.
  for (const [at, live] of liveAfter) {
    for (const written of live.filter(({ uses }) => uses.includes(at))) {
      for (const other of live.filter((range) => range !== written)) {
        written.rivals.add(other);
        other.rivals.add(written);
      }
    }
  }
  return ranges.sort((a, b) => a.uses[0] - b.uses[0]);
}
