/**
 * `npm run www [-- FLAG...]` builds the playground in `build/www/` and serves it with the isolation headers.
 *
 *   --port N    8080 by default
 *   --no-serve  only writes the files
 *   --no-build  uses the last build of the package
 */

import { parseArgs } from 'node:util';
import { build } from './lib/build.ts';
import { serve } from './lib/server.ts';
import { main, ScriptError } from './lib/shell.ts';
import { buildSite } from './lib/site.ts';

await main(async () => {
  const flag = { type: 'boolean' } as const;
  const options = { port: { type: 'string', default: '8080' }, 'no-serve': flag, 'no-build': flag } as const;
  const { values } = parseArgs({ options });
  // Files that will be published also need the module for hosts without shared memory.
  if (!values['no-build']) await build({ threadedOnly: !values['no-serve'] });
  const folder = await buildSite();
  if (values['no-serve']) return console.log(`The playground is in ${folder}`);
  const { url } = await serve(folder, { port: Number(values.port) }).catch((error: Error) => {
    throw new ScriptError(`${error.message}\nChoose another port: npm run www -- --port 8081`);
  });
  console.log(`The playground is at ${url}`);
});
