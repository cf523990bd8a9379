/** `npm run bench [-- ARGUMENT...]` installs the peers, builds the package (unless `--no-build`) and runs `bench/`. */

import { build } from './lib/build.ts';
import { installPackages, main, runTypeScript } from './lib/shell.ts';

/** The benchmarks that a flag runs in place of the usual one. */
const PROGRAMS = new Map([
  ['--load', 'bench/load.ts'],
  ['--memory', 'bench/memory/main.ts'],
  ['--model', 'bench/model/main.ts'],
]);

await main(async () => {
  const args = process.argv.slice(2);
  await installPackages('bench');
  if (!args.includes('--no-build')) await build({ threadedOnly: true });
  await runTypeScript(
    args.map((arg) => PROGRAMS.get(arg)).find(Boolean) ?? 'bench/main.ts',
    args.filter((arg) => arg !== '--no-build' && !PROGRAMS.has(arg)),
  );
});
