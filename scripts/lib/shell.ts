/** Paths and child processes, for the other scripts. */

import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const inRoot = (...parts: string[]): string => resolve(root, ...parts);

/** A failure whose message says all that the user needs, so that no stack is shown. */
export class ScriptError extends Error {}

export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Returns the standard output, and shows the rest only on failure. */
  capture?: boolean;
}

/** Runs a command, by default in the project's root, and rejects unless it succeeds. */
export function run(command: string, args: string[], { cwd = root, env, capture }: RunOptions = {}): Promise<string> {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: capture ? ['ignore', 'pipe', 'pipe'] : 'inherit',
    shell: process.platform === 'win32' && command === 'npm',
  });
  let output = '';
  let diagnostics = '';
  child.stdout?.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    diagnostics += text;
  });
  return new Promise((succeed, reject) => {
    const fail = (cause: string) =>
      reject(new ScriptError(`${output}${diagnostics}${[command, ...args].join(' ')}: ${cause}`));
    child.on('error', (error) => fail(error.message));
    child.on('close', (code, signal) => (code === 0 ? succeed(output) : fail(`ended with ${signal ?? code}`)));
  });
}

/** Runs a script of a dev dependency, given by its path under `node_modules`. */
export function runPackage(script: string, args: string[], options?: RunOptions): Promise<string> {
  return run(process.execPath, [inRoot('node_modules', script), ...args], options);
}

/** Runs a TypeScript file in a process of its own. */
export function runTypeScript(file: string, args: string[], options?: RunOptions): Promise<string> {
  return run(process.execPath, ['--import', import.meta.resolve('tsx'), inRoot(file), ...args], options);
}

/** Installs the dependencies of a folder that has its own `package.json`, if one is missing. */
export async function installPackages(folder: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync(inRoot(folder, 'package.json'), 'utf8'));
  if (Object.keys(dependencies).every((name) => existsSync(inRoot(folder, 'node_modules', name)))) return;
  await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: inRoot(folder) });
}

/** The path of the first of `names` that is on `path`. */
export function which(names: string[], path = process.env.PATH ?? ''): string | undefined {
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return names.flatMap((name) => path.split(delimiter).map((folder) => join(folder, name + suffix))).find(existsSync);
}

/** Runs the body of a script, and turns a `ScriptError` into a message and an exit code. */
export async function main(body: () => Promise<unknown>): Promise<void> {
  try {
    await body();
  } catch (error) {
    console.error(error instanceof ScriptError ? error.message : error);
    process.exit(1);
  }
}
