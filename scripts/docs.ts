/** `npm run docs` writes `docs/api.md` from the TSDoc. */

import { writeFileSync } from 'node:fs';
import { readApi } from './lib/api.ts';
import { declareTypes } from './lib/bundle.ts';
import { referenceText } from './lib/reference.ts';
import { inRoot, main } from './lib/shell.ts';

await main(async () => {
  await declareTypes();
  writeFileSync(inRoot('docs/api.md'), referenceText(readApi()));
});
