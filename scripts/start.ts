/** `npm start [-- EXAMPLE ARGUMENT...]` builds the package and runs `examples/EXAMPLE/main.ts`, by default `digits`. */

import { existsSync, readdirSync } from 'node:fs';
import { build } from './lib/build.ts';
import { inRoot, main, runTypeScript, ScriptError } from './lib/shell.ts';

await main(async () => {
  const [name = 'digits', ...args] = process.argv.slice(2);
  const examples = readdirSync(inRoot('examples')).filter((entry) => existsSync(inRoot('examples', entry, 'main.ts')));
  if (!examples.includes(name)) throw new ScriptError(`There is no example ${name}. There are: ${examples.join(', ')}`);
  await build({ threadedOnly: true });
  await runTypeScript(`examples/${name}/main.ts`, args, { cwd: process.env.INIT_CWD });
});
