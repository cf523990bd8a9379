/** Makes a module's functions read more alike, which gzip rewards. It changes nothing that they compute. */

/** The numbers from which a function's locals of these types count, unless earlier ones reach further. */
const FIRST_LOCAL = { i32: 8, v128: 32 };

/** A function's first line, and the declarations of its locals. */
const FUNCTION_HEAD = /^( \(func .*\n)((?: {2}\(local .*\n)+)/gm;
/** A load or store that is not atomic, and apart from it its hint of alignment, which 64-bit processors do not need. */
const ACCESS = /^( +\([ifv]\d+\.(?:load|store)\w*(?: offset=\d+)?)(?: align=\d+)?/gm;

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

/** Takes and gives the text that binaryen's `wasm-dis` writes. */
export const uniform = (text: string): string =>
  text.replace(FUNCTION_HEAD, withPaddedLocals).replace(ACCESS, '$1 align=1');
