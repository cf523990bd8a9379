import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { root } from '../../scripts/lib/shell.ts';

/** Runs a program that must end by itself, and parses what it prints as JSON. */
export async function output(command, args, cwd = root) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, timeout: 60_000 });
  return JSON.parse(stdout);
}

/** Calls `body(nd, argument)` in a new process, where ndlane is imported but not loaded. */
export function inFreshNode(body, argument) {
  const source = `import * as nd from 'ndlane';
    console.log(JSON.stringify(await (${body})(nd, ${JSON.stringify(argument)})));`;
  return output(process.execPath, ['--input-type=module', '--eval', source]);
}
