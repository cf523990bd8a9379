/**
 * Finds an order of a module's functions that compresses well: gzip only sees repeats within its last 32 KB, so like
 * functions must stand side by side.
 */

const [CUSTOM_SECTION, CODE_SECTION] = [0, 10];
const FUNCTION_NAMES = 1;
const HEADER_BYTES = 8;
/** The bytes in a phrase, and in the code whose phrases count as recent. */
const [PHRASE, WINDOW] = [6, 32_768];
/** Below 1, this favours long functions, which have more to gain. */
const LENGTH_EXPONENT = 0.75;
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

/** Takes next, each time, the body that has the greatest share of its phrases in the recent ones. Rare ones count more. */
function likeWithLike(bodies: Buffer[]): number[] {
  const phrases = bodies.map((body) => {
    const starts = Array.from({ length: Math.max(body.length - PHRASE + 1, 0) }, (_, start) => start);
    return new Set(starts.map((start) => body.readUIntLE(start, PHRASE)));
  });
  const users = new Map<number, number[]>();
  phrases.forEach((own, body) => {
    for (const phrase of own) (users.get(phrase) ?? users.set(phrase, []).get(phrase))?.push(body);
  });
  const [recent, shared] = [new Map<number, number>(), new Float64Array(bodies.length)];
  const count = (body: number, change: 1 | -1) => {
    for (const phrase of phrases[body]) {
      const [before, others] = [recent.get(phrase) ?? 0, users.get(phrase) ?? []];
      recent.set(phrase, before + change);
      if (before === 0 || before + change === 0)
        for (const other of others) shared[other] += change / Math.sqrt(others.length);
    }
  };
  const [order, left]: [number[], Set<number>] = [[], new Set(bodies.keys())];
  const share = (body: number) => shared[body] / (phrases[body].size + 1) ** LENGTH_EXPONENT;
  for (let oldest = 0, bytes = 0; left.size > 0; ) {
    const next = [...left].reduce((best, body) => (share(body) > share(best) ? body : best));
    left.delete(next);
    order.push(next);
    count(next, 1);
    for (bytes += bodies[next].length; bytes > WINDOW && oldest < order.length - 1; oldest++) {
      bytes -= bodies[order[oldest]].length;
      count(order[oldest], -1);
    }
  }
  return order;
}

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
