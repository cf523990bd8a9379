/** From a URL or bytes to a running instance. */

import { glue as threaded } from '#threaded';
import { glue as unshared } from '#unshared';
import { NdError } from '../errors.js';
import { defaultWasm } from './assets.js';
import { builtin, isServer, messageOf } from './host.js';
import type { Core } from './instance.js';

export type WasmSource = string | URL | BufferSource | Uint8Array | WebAssembly.Module;

export interface Loaded extends Core {
  module: WebAssembly.Module;
  shared: boolean;
}

export const PAGE_BYTES = 65536;
export const HEAP_LIMIT: number = 2 ** 32;
/** A host that refuses even this maximum for a shared memory is better served by an unshared one. */
const LEAST_FALLBACK_PAGES = 2 ** 27 / PAGE_BYTES;
/** A function whose body makes a `v128`. */
const SIMD_PROBE = '\0asm\x01\0\0\0\x01\x05\x01\x60\0\x01\x7b\x03\x02\x01\0\x0a\x08\x01\x06\0\x41\0\xfd\x0f\x0b';

type Heap = Pick<Loaded, 'memory' | 'maxMemory' | 'shared'>;

/** Makes a memory, halving its maximum for as long as the host refuses it, as iOS does. */
function reserve(maxMemory: number, shared: boolean): Heap | undefined {
  const initial = (shared ? threaded : unshared).initialPages;
  let maximum = Math.floor(maxMemory / PAGE_BYTES);
  if (maximum < initial) {
    throw new NdError('argument', `init: maxMemory must be at least ${initial * PAGE_BYTES} bytes, not ${maxMemory}`);
  }
  do {
    try {
      const memory = new WebAssembly.Memory({ initial, maximum, shared });
      // Old hosts ignore `shared`.
      if (shared && memory.buffer instanceof ArrayBuffer) return undefined;
      return { memory, maxMemory: maximum * PAGE_BYTES, shared };
    } catch {
      maximum >>= 1;
    }
  } while (maximum >= LEAST_FALLBACK_PAGES);
  return undefined;
}

/** The first of the `kinds` of memory, shared or not, that the host grants. */
function reserveFirst(maxMemory: number, ...kinds: boolean[]): Heap {
  for (const shared of kinds) {
    const heap = reserve(maxMemory, shared);
    if (heap) return heap;
  }
  const advice = kinds.includes(false) ? '' : ' that is shared; pass ndlane-unshared.wasm as `wasm`';
  throw new NdError('init', `init: the host refuses to make a WebAssembly memory${advice}`);
}

const ADVICE = "Say where it is with init({ wasm }), or import 'ndlane/inline'";

function toUrl(location: string): URL {
  // A scheme has two letters at least: `C:` starts a path.
  const path = /^[a-z][a-z\d+.-]+:/i.test(location) ? undefined : builtin('node:url')?.pathToFileURL(location);
  return path ?? new URL(location, globalThis.document?.baseURI ?? globalThis.location?.href);
}

async function download(url: URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  const type = response.headers.get('content-type');
  if (type?.startsWith('text/html')) throw new Error('the server sent an HTML page');
  if (type === 'application/wasm' && WebAssembly.compileStreaming) return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** One attempt to load the module. Its methods throw only `NdError`. */
export class Loader {
  readonly #source: Exclude<WasmSource, string>;
  readonly #maxMemory: number;
  /** Made first when the choice of module is ours, as that depends on the memory that the host grants. */
  readonly #heap: Heap | undefined;

  constructor(wasm: WasmSource | undefined, maxMemory: number) {
    if (typeof WebAssembly !== 'object') throw new NdError('init', 'init: this host has no WebAssembly');
    this.#maxMemory = maxMemory;
    this.#heap = wasm === undefined ? reserveFirst(maxMemory, true, false) : undefined;
    try {
      this.#source = typeof wasm === 'string' ? toUrl(wasm) : (wasm ?? defaultWasm(this.#heap?.shared === true));
    } catch (cause) {
      if (cause instanceof NdError) throw cause;
      const problem = wasm === undefined ? `this bundle has lost the wasm's URL. ${ADVICE}` : `${wasm} is not a URL`;
      throw new NdError('init', `init: ${problem}`, { cause });
    }
  }

  /** Whether `loadNow` may be used. Browsers limit what may be compiled without waiting. */
  get isImmediate(): boolean {
    return isServer && (!(this.#source instanceof URL) || this.#source.protocol === 'file:');
  }

  loadNow(): Loaded {
    try {
      const source: unknown =
        this.#source instanceof URL ? builtin('node:fs')?.readFileSync(this.#source) : this.#source;
      const module = source instanceof WebAssembly.Module ? source : new WebAssembly.Module(source as BufferSource);
      const { glue, heap } = this.#match(module);
      const instance = new WebAssembly.Instance(module, glue.imports(heap.memory));
      return { ...heap, module, exports: glue.start(instance, module) };
    } catch (cause) {
      throw this.#failure(cause);
    }
  }

  async load(): Promise<Loaded> {
    try {
      const source = this.#source instanceof URL ? await download(this.#source) : this.#source;
      const module = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source as BufferSource);
      const { glue, heap } = this.#match(module);
      const instance = await WebAssembly.instantiate(module, glue.imports(heap.memory));
      return { ...heap, module, exports: glue.start(instance, module) };
    } catch (cause) {
      throw this.#failure(cause);
    }
  }

  /** The glue and the memory that suit `module`, which may be either build. */
  #match(module: WebAssembly.Module): { glue: typeof threaded; heap: Heap } {
    const names = WebAssembly.Module.exports(module).map(({ name }) => name);
    if (!names.includes('pool_threads')) throw new Error("it is not ndlane's module");
    const shared = names.includes('initThreadPool');
    const heap = this.#heap?.shared === shared ? this.#heap : reserveFirst(this.#maxMemory, shared);
    return { glue: shared ? threaded : unshared, heap };
  }

  #failure(cause: unknown): NdError {
    if (cause instanceof NdError) return cause;
    const hasSimd = WebAssembly.validate(Uint8Array.from(SIMD_PROBE, (byte) => byte.charCodeAt(0)));
    if (!hasSimd) return new NdError('init', 'init: this host has no WebAssembly SIMD', { cause });
    const url = this.#source instanceof URL ? this.#source.href.slice(0, 300) : undefined;
    const advice = url && this.#heap ? `. ${ADVICE}` : '';
    return new NdError('init', `init: cannot load ${url ?? 'the wasm module'}: ${messageOf(cause)}${advice}`, {
      cause,
    });
  }
}
