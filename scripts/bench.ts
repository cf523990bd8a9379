/** `npm run bench [-- ARGUMENT...]` installs the peers, builds the package (unless `--no-build`) and runs `bench/`. */

import { build } from './lib/build.ts';
import { installPackages, main, runTypeScript } from './lib/shell.ts';

await main(async () => {
  const args = process.argv.slice(2);
  await installPackages('bench');
  if (!args.includes('--no-build')) await build({ threadedOnly: true });
  await runTypeScript(
    args.includes('--model') ? 'bench/model/main.ts' : 'bench/main.ts',
    args.filter((arg) => arg !== '--no-build' && arg !== '--model'),
  );
});
