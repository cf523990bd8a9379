/**
 * Finds an order of a module's functions that compresses well: gzip only sees repeats within its last 32 KB, so like
 * functions must stand side by side.
 */

import { likeWithLike } from './likeness.ts';

const [CUSTOM_SECTION, CODE_SECTION] = [0, 10];
const FUNCTION_NAMES = 1;
const HEADER_BYTES = 8;
/** The opcode that gets, sets or tees a local, and the number of that. Other bytes match too, which does little harm. */
const LOCAL_ACCESS = /([\x20-\x22])./gs;

class Reader {
  readonly bytes: Buffer;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  /** An unsigned LEB128. */
  number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their count. */
  sized(): Buffer {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Items that follow their count. */
  list<T>(item: (reader: Reader) => T): T[] {
    return Array.from({ length: this.number() }, () => item(this));
  }

  /** The sections, or the subsections, that make up the rest. */
  sections(): { id: number; content: Buffer }[] {
    const sections = [];
    while (this.at < this.bytes.length) sections.push({ id: this.number(), content: this.sized() });
    return sections;
  }
}

const number = (value: number): number[] => (value < 128 ? [value] : [(value % 128) + 128, ...number(value >>> 7)]);
const sized = (...parts: Buffer[]): Buffer => {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(number(bytes.length)), bytes]);
};
const section = (id: number, ...parts: Buffer[]): Buffer => Buffer.concat([Buffer.of(id), sized(...parts)]);

/** Locals are numbered anew once the order stands, so their present numbers say nothing of what is alike. */
const withoutLocals = (body: Buffer): Buffer =>
  Buffer.from(body.toString('latin1').replace(LOCAL_ACCESS, '$1'), 'latin1');

/** The module with each function's place in that order before its name, for wasm-opt to sort by. */
export function withRankedNames(wasm: Buffer): Buffer {
  const sections = new Reader(wasm.subarray(HEADER_BYTES)).sections();
  const names = new Map<number, string>();
  const kept = sections.filter(({ id, content }) => {
    const reader = new Reader(content);
    if (id !== CUSTOM_SECTION || `${reader.sized()}` !== 'name') return true;
    for (const part of reader.sections().filter(({ id }) => id === FUNCTION_NAMES)) {
      new Reader(part.content).list((entry) => names.set(entry.number(), `${entry.sized()}`));
    }
    return false;
  });
  const code = sections.filter(({ id }) => id === CODE_SECTION);
  const bodies = code.flatMap(({ content }) => new Reader(content).list((reader) => reader.sized()));
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(
    ({ kind }) => kind === 'function',
  ).length;
  const order = likeWithLike(bodies.map(withoutLocals));
  const entries = bodies.map((_, body) => {
    const name = `${`${order.indexOf(body)}`.padStart(5, '0')}:${names.get(imported + body) ?? ''}`;
    return Buffer.concat([Buffer.from(number(imported + body)), sized(Buffer.from(name))]);
  });
  return Buffer.concat([
    wasm.subarray(0, HEADER_BYTES),
    ...kept.map(({ id, content }) => section(id, content)),
    section(
      CUSTOM_SECTION,
      sized(Buffer.from('name')),
      section(FUNCTION_NAMES, Buffer.from(number(entries.length)), ...entries),
    ),
  ]);
}
