// Runs a TypeScript file: `node scripts/run.js FILE [ARGUMENT...]`. Installs the dev dependencies if one is missing,
// which is why this file alone is plain JavaScript.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
function runOrExit(command, args, options) {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', ...options });
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

const { devDependencies } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
if (Object.keys(devDependencies).some((name) => !existsSync(new URL(`node_modules/${name}`, root)))) {
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  runOrExit('npm', ['install', ...flags], { cwd: root, shell: process.platform === 'win32' });
}
runOrExit(process.execPath, ['--import', import.meta.resolve('tsx'), ...process.argv.slice(2)]);
