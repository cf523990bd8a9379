/** Files by path, in Node, Bun and Deno. */

import { NdError } from '../errors.js';
import { builtin, messageOf } from '../runtime/host.js';
import { type OnBytes, PIECE, type Source, Stream, seekable } from './source.js';

type Files = typeof import('node:fs');

function required<Module>(module: Module | undefined): Module {
  if (module) return module;
  throw new NdError('argument', 'save: this host has no file system: put the bytes of `writeNpy` in a Blob instead');
}

function refusal(operation: string, verb: string, path: string | URL, cause: unknown): NdError {
  return new NdError('argument', `${operation}: cannot ${verb} ${path}: ${messageOf(cause)}`, { cause });
}

export async function openPath(path: string | URL, onBytes: OnBytes): Promise<Source> {
  const refuse = (cause: unknown): never => {
    throw refusal('load', 'read', path, cause);
  };
  const file = await required(builtin('node:fs')).promises.open(path).catch(refuse);
  const close = (): Promise<void> => file.close();
  const status = await file.stat().catch((cause) => close().then(() => refuse(cause)));
  const scratch = new Uint8Array(status.isFile() ? Math.min(PIECE, status.size) : PIECE);
  const read = async (position: number | null): Promise<Uint8Array> =>
    scratch.subarray(0, (await file.read(scratch, 0, scratch.length, position).catch(refuse)).bytesRead);
  if (status.isFile()) return { ...seekable(status.size, read, onBytes), close };

  // A pipe, such as /dev/stdin.
  return new Stream(async () => {
    const bytes = await read(null);
    onBytes(bytes.length, undefined);
    return bytes.length > 0 ? bytes.slice() : undefined;
  }, close);
}

/** The latest save to each path, so that saves land in the order of their calls. */
const landing = new Map<string, Promise<void>>();

/**
 * Puts a new file in place of `path`, or leaves the old one as it is.
 *
 * The parts are written before this returns its promise, so they need to be valid only until then.
 */
export async function replaceFile(path: string | URL, parts: Uint8Array[]): Promise<void> {
  const fs = required(builtin('node:fs'));
  let temporary: string | undefined;
  try {
    const target = targetOf(fs, path);
    const name = target.replace(/[^/\\]*$/, `.ndlane-${crypto.randomUUID()}.tmp`);
    const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode;
    const descriptor = fs.openSync(name, 'wx', mode);
    temporary = name;
    const flushed = fill(fs, descriptor, mode, parts);
    const landed = Promise.all([flushed, landing.get(target)]).then(() => fs.promises.rename(name, target));
    const settled = Promise.allSettled([landed, landing.get(target)]).then(() => {
      if (landing.get(target) === settled) landing.delete(target);
    });
    landing.set(target, settled);
    await landed;
  } catch (thrown) {
    if (temporary) await fs.promises.rm(temporary, { force: true }).catch(() => {});
    throw refusal('save', 'write', path, thrown);
  }
}

/** The file that a link points at, so that the link stays one. */
function targetOf(fs: Files, path: string | URL): string {
  if (fs.existsSync(path)) return fs.realpathSync(path);
  if (typeof path !== 'string') return required(builtin('node:url')).fileURLToPath(path);
  return required(builtin('node:path')).resolve(path);
}

/** Writes at once, then flushes and closes. */
async function fill(fs: Files, descriptor: number, mode: number | undefined, parts: Uint8Array[]): Promise<void> {
  try {
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    for (const part of parts) {
      for (let done = 0; done < part.length; ) done += fs.writeSync(descriptor, part, done);
    }
    await new Promise<void>((resolve, reject) => fs.fsync(descriptor, (error) => (error ? reject(error) : resolve())));
  } finally {
    fs.closeSync(descriptor);
  }
}
