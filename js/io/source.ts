/** The bytes of a file, wherever they come from. */

export interface Source {
  /** The length, if it is certain. */
  readonly size?: number;
  /** Some of the bytes from `position` on, valid until the next call; none at the end. */
  at(position: number): Promise<Uint8Array>;
  /** Of a source without a `size`: gives `end`, or the length if that is less, and holds the bytes up to there. */
  reach?(end: number): Promise<number>;
  close?(): Promise<void>;
}

/** Hears of each piece that arrives. It may throw, to end the read. */
export type OnBytes = (count: number, total: number | undefined) => void;

/** How much a source that can seek fetches at once. */
export const PIECE = 1 << 20;
/** The parser reads the start of a file twice. */
const REREAD = 1024;
const NOTHING = new Uint8Array(0);

/** A source of `size` bytes that `read` can fetch any part of. */
export function seekable(
  size: number,
  read: (start: number, end: number) => Uint8Array | Promise<Uint8Array>,
  onBytes: OnBytes,
): Source {
  return {
    size,
    async at(position) {
      if (position >= size) return NOTHING;
      const bytes = await read(position, Math.min(size, position + PIECE));
      onBytes(bytes.length, size);
      return bytes;
    },
  };
}

/** A source that comes in order. It drops what has been read, unless it was asked for its length. */
export class Stream implements Source {
  readonly #next: () => Promise<Uint8Array | undefined>;
  #chunks: { start: number; bytes: Uint8Array }[] = [];
  #received = 0;
  #hasEnded = false;
  #keepsAll = false;

  constructor(
    next: () => Promise<Uint8Array | undefined>,
    readonly close: () => Promise<void>,
  ) {
    this.#next = next;
  }

  async at(position: number): Promise<Uint8Array> {
    const mayDrop = !this.#keepsAll && position > REREAD;
    while (this.#received <= position && !this.#hasEnded) {
      if (mayDrop) this.#chunks = [];
      await this.#receive();
    }
    if (position >= this.#received) return NOTHING;
    const index = this.#indexOf(position);
    const { start, bytes } = this.#chunks[index];
    // In halves, as dropping one chunk at a time would move all the others each time.
    if (mayDrop && 2 * index >= this.#chunks.length) this.#chunks.splice(0, index);
    return bytes.subarray(position - start);
  }

  async reach(end: number): Promise<number> {
    this.#keepsAll ||= end > Number.MAX_SAFE_INTEGER;
    while (this.#received < end && !this.#hasEnded) await this.#receive();
    return Math.min(end, this.#received);
  }

  async #receive(): Promise<void> {
    const bytes = await this.#next();
    this.#hasEnded = !bytes;
    if (!bytes?.length) return;
    this.#chunks.push({ start: this.#received, bytes });
    this.#received += bytes.length;
  }

  #indexOf(position: number): number {
    let [low, high] = [0, this.#chunks.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.#chunks[middle].start <= position) low = middle;
      else high = middle;
    }
    return low;
  }
}
