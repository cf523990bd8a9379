/**
 * Moves vector constants into globals. Current V8 and JavaScriptCore build a constant anew wherever it is used, by
 * several instructions, in every round of a loop. A global is one load.
 */

import { withFields } from './fields.ts';

const CONSTANT = /\(v128\.const [^)]*\)/g;
/** A processor makes these out of nothing. */
const FREE = /i32x4( 0x00000000| 0xffffffff)\1{3}/;
/** So many globals, with the module's own few, have numbers of one byte. */
const SHORT_NUMBERS = 120;

const bytesOf = (constant: string): Uint8Array =>
  new Uint8Array(Uint32Array.from(constant.match(/0x\w+/g) ?? [], Number).buffer);

/** Takes the text that binaryen's `wasm-dis` writes, and gives text for `wasm-as`. */
export function withConstantsAsGlobals(text: string): string {
  const uses = new Map<string, number>();
  for (const [constant] of text.matchAll(CONSTANT)) {
    if (!FREE.test(constant)) uses.set(constant, (uses.get(constant) ?? 0) + 1);
  }
  const byUse = [...uses].sort(([, a], [, b]) => b - a).map(([constant]) => constant);
  // Like values compress better side by side.
  const constants = [byUse.slice(0, SHORT_NUMBERS), byUse.slice(SHORT_NUMBERS)].flatMap((part) =>
    part.sort((a, b) => Buffer.compare(bytesOf(a), bytesOf(b))),
  );
  const name = (constant: string) => `$constant_${constants.indexOf(constant)}`;
  const loading = text.replace(CONSTANT, (constant) =>
    uses.has(constant) ? `(global.get ${name(constant)})` : constant,
  );
  const globals = constants.map((constant) => ` (global ${name(constant)} v128 ${constant})\n`);
  return withFields(loading, globals);
}
