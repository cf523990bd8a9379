/** Sources of the web platform: URLs, responses, streams and blobs. */

import { bytesOf } from '../core/bytes.js';
import { during } from '../core/running.js';
import { NdError } from '../errors.js';
import { messageOf } from '../runtime/host.js';
import { type OnBytes, type Source, Stream, seekable } from './source.js';

/** Without the password and the query, which may hold a token. */
function shown(url: string): string {
  return url
    .replace(/\/\/[^/]*@/, '//')
    .replace(/[?#].*/s, '')
    .slice(0, 200);
}

/** Node hides why a fetch failed in the `cause`. */
function reasonOf(thrown: unknown): string {
  return messageOf((thrown as Error | undefined)?.cause ?? thrown);
}

export async function openUrl(url: string, onBytes: OnBytes, signal?: AbortSignal): Promise<Source> {
  const response = await fetch(url, { signal }).catch((cause) => {
    const reason = reasonOf(cause).replaceAll(url, shown(url));
    throw new NdError('argument', `load: cannot fetch ${shown(url)}: ${reason}`, { cause });
  });
  return openResponse(response, onBytes, signal);
}

export function openResponse(response: Response, onBytes: OnBytes, signal?: AbortSignal): Source {
  const { ok, status, statusText, url, headers, body } = response;
  if (!ok) {
    body?.cancel().catch(() => {});
    const fault = response.type === 'opaque' ? 'an opaque (no-cors) response' : `HTTP ${status} ${statusText}`.trim();
    throw new NdError('format', `load: ${fault}${url && ` from ${shown(url)}`}, not a file`);
  }
  if (response.bodyUsed) throw new NdError('argument', 'load: the body of the Response has been read already');
  // It serves the progress report only: it may be wrong, or count compressed bytes.
  const total = (!headers.has('content-encoding') && Number(headers.get('content-length'))) || undefined;
  return openStream(body ?? new Blob().stream(), (count) => onBytes(count, total), signal);
}

export function openStream(stream: ReadableStream<unknown>, onBytes: OnBytes, signal?: AbortSignal): Source {
  if (stream.locked) throw new NdError('argument', 'load: the stream has another reader');
  const reader = stream.getReader();
  const close = async (): Promise<void> => {
    signal?.removeEventListener('abort', close);
    // Not awaited: one branch of a cloned response settles only when the other is cancelled too.
    reader.cancel().catch(() => {});
  };
  signal?.addEventListener('abort', close);
  const next = async (): Promise<Uint8Array | undefined> => {
    const { done, value } = await reader.read().catch((cause) => {
      throw new NdError('format', `load: the file is truncated, as its stream broke off: ${reasonOf(cause)}`, {
        cause,
      });
    });
    if (done) return undefined;
    const bytes = during('load', () => bytesOf(value));
    onBytes(bytes.length, undefined);
    return bytes;
  };
  return new Stream(next, close);
}

export function openBlob(blob: Blob, onBytes: OnBytes): Source {
  const refuse = (cause: unknown): never => {
    throw new NdError('argument', `load: cannot read the Blob: ${messageOf(cause)}`, { cause });
  };
  const read = async (start: number, end: number): Promise<Uint8Array> =>
    new Uint8Array(await blob.slice(start, end).arrayBuffer().catch(refuse));
  return seekable(blob.size, read, onBytes);
}
