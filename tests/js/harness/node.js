import { readFile } from 'node:fs/promises';

export { default as assert } from 'node:assert/strict';
export { test } from 'node:test';

const asked = Number(process.env.NDLANE_THREADS ?? 3);
export const threads = { asked, expected: asked };

export const readBytes = async (url) => new Uint8Array(await readFile(url));
