/** A contestant's entry point in Node. */
import { readFile } from 'node:fs/promises';
import { contestant } from './contestant.ts';
import type { Request } from './protocol.ts';
import { shimWebWorker } from './web-worker-shim.ts';

const answer = contestant(async (file) => {
  const { buffer, byteOffset, byteLength } = await readFile(file);
  return byteLength === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
});

// Other libraries take a global `Worker` for the sign of a browser.
if (process.argv[2] === 'jax-js') shimWebWorker();

process.on('message', async (request: Request) => process.send?.(await answer(request)));
process.on('disconnect', () => process.exit());
process.send?.('listening');
