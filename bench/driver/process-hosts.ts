/** Contestants that are child processes: the libraries in Node, and NumPy in Python. */

import { type ChildProcess, fork, spawn, spawnSync } from 'node:child_process';
import { type EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { inRoot } from '../../scripts/lib/shell.ts';
import { bundleContestant } from './bundle.ts';
import type { Channel, Host } from './channel.ts';

/** The first argument of the next `event`, unless the child ends first. */
export async function next<T>(child: ChildProcess, source: EventEmitter, event: string): Promise<T> {
  const ended = new AbortController();
  const abort = () => ended.abort();
  child.once('exit', abort);
  if (child.exitCode !== null || child.signalCode !== null) abort();
  try {
    return (await once(source, event, { signal: ended.signal }))[0];
  } catch {
    throw new Error(`its process ended with ${child.signalCode ?? child.exitCode}`);
  } finally {
    child.off('exit', abort);
  }
}

function channelTo(child: ChildProcess, send: Channel['send']): Channel {
  // Writing to a child that has ended fails, and `next` says why.
  for (const sink of [child, child.stdin]) sink?.on('error', () => {});
  return { pid: child.pid, send, close: () => child.kill('SIGKILL') };
}

export async function nodeHost(folder: string): Promise<Host> {
  const entry = await bundleContestant('node', folder);
  return {
    name: `Node ${process.versions.node}`,
    async open(library) {
      const child = fork(entry, [library], { execArgv: [] });
      await next(child, child, 'message');
      return channelTo(child, (request) => {
        child.send(request);
        return next(child, child, 'message');
      });
    },
    locate: (file) => file,
    close() {},
  };
}

/** `undefined` if there is no Python with NumPy 2. */
export function pythonHost(): Host | undefined {
  const python = process.env.PYTHON ?? 'python3';
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', VECLIB_MAXIMUM_THREADS: '1' };
  const probe = spawnSync(python, ['-c', 'import numpy; print(numpy.__version__)'], { env, encoding: 'utf8' });
  if (probe.status !== 0 || parseInt(probe.stdout, 10) < 2) return undefined;
  return {
    name: `NumPy ${probe.stdout.trim()}`,
    async open() {
      const script = inRoot('bench/libraries/native_numpy.py');
      const child = spawn(python, [script], { env, stdio: ['pipe', 'pipe', 'inherit'] });
      const lines = createInterface(child.stdout);
      return channelTo(child, async (request) => {
        child.stdin.write(`${JSON.stringify(request)}\n`);
        return JSON.parse(await next<string>(child, lines, 'line'));
      });
    },
    locate: (file) => file,
    close() {},
  };
}
