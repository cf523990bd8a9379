/** A contestant's entry point in a browser. It runs on the page's main thread. */
import { contestant } from './contestant.ts';

const answer = contestant(async (file) => (await fetch(file, { cache: 'no-store' })).arrayBuffer());

Object.assign(globalThis, { answer });
