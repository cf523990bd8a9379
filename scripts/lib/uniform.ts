/** Makes a module's functions read more alike, which gzip rewards. It changes nothing that they compute. */

/** The number of a function's first local, unless its parameters reach further. */
const FIRST_LOCAL = 8;
/** The order of the locals. Those of a type that is in use are padded until their numbers reach a multiple of this. */
const LOCAL_GRAINS = { i32: 32, v128: 32, i64: 16, f64: 16, f32: 16 };
/** Stack frames grow to a multiple of this many bytes. It is an odd number of cache lines, so they do not collide. */
const FRAME_GRAIN = 320;

const FUNCTION = /^ \(func .*\n(?: {2}.*\n)*/gm;
/** A function's first line, and the declarations of its locals. */
const FUNCTION_HEAD = /^( \(func .*\n)((?: {2}\(local .*\n)+)/gm;
/** A load or store that is not atomic, and apart from it its hint of alignment, which 64-bit processors do not need. */
const ACCESS = /^( +\([ifv]\d+\.(?:load|store)\w*(?: offset=\d+)?)(?: align=\d+)?/gm;
/** The making of a stack frame: all before its size, the stack pointer, the local that has the frame, and the size. */
const FRAME = /(\(global\.set (\S+)\s+\(local\.tee (\S+)\s+\(i32\.sub\s+\(global\.get \2\)\s+\(i32\.const )(\d+)/;
/** Any other setting of a global: all before a constant that it adds to a local, that local, and the constant. */
const FRAME_END = /(\(global\.set \S+\s+\(i32\.add\s+\(local\.get (\S+)\)\s+\(i32\.const )(\d+)/g;
/** The negation of a comparison of integers: its indent, their type, the comparison, and its operands. */
const NEGATED = /^( +)\(i32\.eqz\n \1\((i32|i64)\.(eq|ne|[lg][te]_[su])\n((?: {2}\1.*\n)+) \1\)\n\1\)\n/gm;
/** An `if` that negates its condition twice: its indent, and the condition. */
const TWICE_NEGATED = /^( +)\(if\n \1\(i32\.eqz\n {2}\1\(i32\.eqz\n((?: {3}\1.*\n)+) {2}\1\)\n \1\)\n/gm;
/** A block after which the function traps: its indent and its label. */
const BEFORE_TRAP = /^( +)\(block (\$\w+)\n(?=(?:\1 .*\n)+\1\)\n\1\(unreachable\))/gm;
/** A conditional branch: its indent, its label, and its operands. */
const BRANCH = /^( +)\(br_if (\$\w+)\n((?:\1 .*\n)+)\1\)\n/gm;
const OPPOSITES: Record<string, string> = { eq: 'ne', ne: 'eq', lt: 'ge', ge: 'lt', gt: 'le', le: 'gt' };

/** Adds unused locals, so that a function declares as many as its like, and its own have the same numbers. */
function withPaddedLocals(_: string, head: string, declarations: string): string {
  const parameters = head.split('(param ').length - 1;
  const [padded, own]: string[][] = [[], declarations.trimEnd().split('\n')];
  const next = () => parameters + padded.length;
  while (next() < FIRST_LOCAL) padded.push('  (local i32)');
  for (const [type, grain] of Object.entries(LOCAL_GRAINS)) {
    padded.push(...own.filter((line) => line.endsWith(` ${type})`)));
    while (padded.at(-1)?.endsWith(` ${type})`) && next() % grain > 0) padded.push(`  (local ${type})`);
  }
  return `${head}${[...padded, ...own.filter((line) => !padded.includes(line))].join('\n')}\n`;
}

/** Rounds the size of a function's stack frame up, if it does nothing to a global but make and end that. */
function withRoundFrame(whole: string): string {
  const [, , , local, size] = FRAME.exec(whole) ?? [];
  const ends = [...whole.matchAll(FRAME_END)].filter((end) => end[2] === local && end[3] === size);
  if (whole.split('(global.set ').length - 1 !== ends.length + 1 || !size) return whole;
  const rounded = (_: string, before: string) => before + Math.ceil(Number(size) / FRAME_GRAIN) * FRAME_GRAIN;
  return whole.replace(FRAME, rounded).replace(FRAME_END, rounded);
}

/** Has each check trap where it stands. A branch to a shared trap has a depth, which differs from check to check. */
function withOwnTraps(whole: string): string {
  const labels = new Set([...whole.matchAll(BEFORE_TRAP)].map(([, , label]) => label));
  return whole.replace(BRANCH, (branch, indent: string, label: string, condition: string) =>
    labels.has(label) ? `${indent}(if\n${condition}${indent} (then (unreachable))\n${indent})\n` : branch,
  );
}

/** wasm-opt leaves these where it turns a branch into an `if`. Its own pass for them makes the gzipped file larger. */
const withoutNegations = (text: string): string =>
  text
    .replace(NEGATED, (_, indent: string, type: string, name: string, operands: string) => {
      const opposite = OPPOSITES[name.slice(0, 2)] + name.slice(2);
      return `${indent}(${type}.${opposite}\n${operands.replace(/^ /gm, '')}${indent})\n`;
    })
    .replace(
      TWICE_NEGATED,
      (_, indent: string, condition: string) => `${indent}(if\n${condition.replace(/^ {2}/gm, '')}`,
    );

/** Takes and gives the text that binaryen's `wasm-dis` writes. */
export const uniform = (text: string): string =>
  withoutNegations(text)
    .replace(FUNCTION, (whole) => withOwnTraps(withRoundFrame(whole)))
    .replace(FUNCTION_HEAD, withPaddedLocals)
    .replace(ACCESS, '$1 align=1');
