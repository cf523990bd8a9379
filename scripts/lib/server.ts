/** A static file server on localhost, for the playground, the benchmarks and the tests. */

import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

export interface ServeOptions {
  /** Sends the headers that let a page use threads. True by default. */
  isolated?: boolean;
  /** By default, any that is free. */
  port?: number;
  headers?: Record<string, string>;
  /** Contents by path, such as `/index.html`, which take precedence over the folder's files. */
  files?: Record<string, string | Uint8Array>;
}

export interface Server {
  /** Ends with a slash. */
  url: string;
  close(): Promise<void>;
}

export const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

const CONTENT_TYPES: Record<string, string> = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.jpg': 'image/jpeg',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

async function respond(
  folder: string,
  files: ServeOptions['files'],
  target: string,
  response: ServerResponse,
): Promise<void> {
  const path = decodeURIComponent(new URL(target, 'http://localhost').pathname).replace(/\/$/, '/index.html');
  response.setHeader('Content-Type', CONTENT_TYPES[extname(path)] ?? 'application/octet-stream');
  if (files?.[path] !== undefined) return void response.end(files[path]);
  // Nothing outside the folder is served, nor anything hidden in it.
  if (/[/\\]\./.test(path)) throw new Error('hidden');
  const file = await stat(join(folder, path));
  if (!file.isFile()) throw new Error('not a file');
  await pipeline(createReadStream(join(folder, path)), response.setHeader('Content-Length', file.size));
}

/** Serves `folder` to this machine only. */
export async function serve(folder: string, options: ServeOptions = {}): Promise<Server> {
  const { isolated = true, port = 0, files } = options;
  const headers = { 'Cache-Control': 'no-cache', ...(isolated && ISOLATION_HEADERS), ...options.headers };
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    respond(folder, files, request.url ?? '/', response).catch(() => {
      if (!response.headersSent) response.writeHead(404, { 'Content-Type': 'text/plain' }).end('Not found');
    });
  });
  await new Promise<void>((resolve, reject) => server.on('error', reject).listen(port, '127.0.0.1', resolve));
  return {
    url: `http://localhost:${(server.address() as AddressInfo).port}/`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
