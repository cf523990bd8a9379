/** Reads a file from wherever it is. */

import { bytesOf, isBytes, steady } from '../core/bytes.js';
import { asyncOperation } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import { describe, during, fault } from '../core/running.js';
import type { NDArray } from '../ndarray.js';
import { isServer } from '../runtime/host.js';
import { openPath } from './disk.js';
import type { Bytes, ReadOptions } from './formats.js';
import { parseSource } from './parser.js';
import { type OnBytes, type Source, seekable } from './source.js';
import { openBlob, openResponse, openStream, openUrl } from './web.js';

/** Where a file is. A string is a path where there is a file system, unless it is a URL. */
export type FileSource = string | URL | Response | Blob | ReadableStream<Uint8Array> | Bytes;

/** What a file of each format holds. */
export interface FileContents {
  npy: NDArray;
  npz: Record<string, NDArray>;
  safetensors: Record<string, NDArray>;
}

/** How far {@link load} has come, in bytes. */
export interface LoadProgress {
  loaded: number;
  /** Unknown for some downloads until the last report, in which it equals `loaded`. */
  total: number | undefined;
}

/** The options of {@link load}. */
export interface LoadOptions<Format extends keyof FileContents = keyof FileContents> extends ReadOptions {
  /** Refuses a file of another format. */
  format?: Format;
  onProgress?: (progress: LoadProgress) => void;
  /** Ends the read, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

const hasMethod = (value: unknown, name: string): boolean =>
  typeof (value as Record<string, unknown> | undefined)?.[name] === 'function';

/** Goes by what an object can do, as it may be of another realm. */
function open(source: unknown, onBytes: OnBytes, signal: AbortSignal | undefined): Source | Promise<Source> {
  if (typeof source === 'string' || Object.prototype.toString.call(source) === '[object URL]') {
    const text = String(source);
    if (!isServer || /^(https?|data|blob):/i.test(text)) return openUrl(text, onBytes, signal);
    return openPath(/^file:/i.test(text) && URL.canParse(text) ? new URL(text) : text, onBytes);
  }
  if (isBytes(source)) {
    const bytes = steady(bytesOf(source));
    return seekable(bytes.length, (start, end) => bytes.subarray(start, end), onBytes);
  }
  if (hasMethod(source, 'getReader')) return openStream(source as ReadableStream, onBytes, signal);
  if (hasMethod(source, 'stream') && hasMethod(source, 'slice')) return openBlob(source as Blob, onBytes);
  if (hasMethod(source, 'clone') && hasMethod((source as Response).headers, 'get')) {
    return openResponse(source as Response, onBytes, signal);
  }
  throw fault(
    'argument',
    `source must be a path, a URL, a Response, a Blob, a stream or bytes, not ${describe(source)}`,
  );
}

function readLoadOptions(options: unknown): LoadOptions {
  const { format, names, onProgress, signal } = readOptions(options, ['format', 'names', 'onProgress', 'signal']);
  if (onProgress && typeof onProgress !== 'function') {
    throw fault('argument', `onProgress must be a function, not ${describe(onProgress)}`);
  }
  if (signal && !hasMethod(signal, 'throwIfAborted')) {
    throw fault('argument', `signal must be an AbortSignal, not ${describe(signal)}`);
  }
  return { format, names, onProgress: onProgress || undefined, signal: signal || undefined } as LoadOptions;
}

/**
 * Reads a `.npy`, `.npz` or safetensors file, piece by piece, into its arrays' own memory. The content tells the
 * format. A `.npy` file gives an array, and the others an object of arrays by name.
 *
 * @example
 * const file = new Blob([nd.writeNpz({ x: [1, 2] })]);
 * const { x } = await nd.load(file, { format: 'npz' });
 * x.tolist(); // [1, 2]
 */
export const load: <Format extends keyof FileContents = keyof FileContents>(
  source: FileSource,
  options?: LoadOptions<Format>,
) => Promise<FileContents[Format]> = asyncOperation('load', async (location, options) => {
  const { format, names, onProgress, signal } = readLoadOptions(options);
  const check = (): void => signal?.throwIfAborted();
  let received = 0;
  let last: LoadProgress = { loaded: 0, total: undefined };
  const onBytes: OnBytes = (count, declared) => {
    // Some bytes of a file are read twice, and a server may declare too few.
    received = Math.min(received + count, source?.size ?? Infinity);
    last = { loaded: received, total: declared !== undefined && declared >= received ? declared : undefined };
    onProgress?.({ ...last });
  };
  let source: Source | undefined;
  try {
    check();
    source = await during('load', () => open(location, onBytes, signal));
    check();
    const contents = await parseSource(source, { format, names }, check);
    const total = last.total ?? received;
    if (last.loaded !== last.total) onProgress?.({ loaded: total, total });
    return contents;
  } catch (thrown) {
    // An abort also breaks the download, and is the cause to report.
    check();
    throw thrown;
  } finally {
    await source?.close?.();
  }
});
