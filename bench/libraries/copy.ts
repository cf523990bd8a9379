/** The bound for a memory-bound case: a one-thread copy that reads and writes as many bytes. */
import { type Library, Unsupported } from './library.ts';

export async function start(): Promise<Library> {
  return {
    threads: 1,
    prepare({ spec, movedBytes }) {
      if (!spec.memoryBound) throw new Unsupported('not memory-bound');
      // Filled, because untouched pages all map to one page of zeros, which never leaves the cache.
      const source = new Uint8Array(Math.ceil(movedBytes / 2)).fill(1);
      const target = new Uint8Array(source.length);
      return { idioms: [{ run: () => void target.set(source) }], release() {} };
    },
  };
}
