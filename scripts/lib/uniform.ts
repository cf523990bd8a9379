/** Makes a module's functions read more alike, which gzip rewards. It changes nothing that they compute. */

/** The numbers from which a function's locals of these types count, unless earlier ones reach further. */
const FIRST_LOCAL = { i32: 8, v128: 32 };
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
const OPPOSITES: Record<string, string> = { eq: 'ne', ne: 'eq', lt: 'ge', ge: 'lt', gt: 'le', le: 'gt' };

/** Adds unused locals, so that a function's own have the same numbers as those of its like. */
function withPaddedLocals(_: string, head: string, declarations: string): string {
  const parameters = head.split('(param ').length - 1;
  const [padded, own]: string[][] = [[], declarations.trimEnd().split('\n')];
  for (const [type, first] of Object.entries(FIRST_LOCAL)) {
    const typed = own.filter((line) => line.endsWith(` ${type})`));
    while (typed.length > 0 && parameters + padded.length < first) padded.push('  (local i32)');
    padded.push(...typed);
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
    .replace(FUNCTION, withRoundFrame)
    .replace(FUNCTION_HEAD, withPaddedLocals)
    .replace(ACCESS, '$1 align=1');
