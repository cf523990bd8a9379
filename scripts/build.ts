/**
 * `npm run build [-- FLAG...]` builds the package in `dist/`.
 *
 *   --quick          the threaded wasm alone, barely optimised
 *   --threaded-only  the threaded wasm alone
 *   --js             the JavaScript alone, around the wasm of the last build
 *   --names          keeps the wasm's function names, for a profiler
 */

import { parseArgs } from 'node:util';
import { build } from './lib/build.ts';
import { main } from './lib/shell.ts';

await main(() => {
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({ options: { quick: flag, 'threaded-only': flag, js: flag, names: flag } });
  return build({ ...values, threadedOnly: values['threaded-only'] });
});
