import type { Requests } from '../contestant/protocol.ts';
import type { Lane } from '../report/results.ts';
import type { Channel, Host } from './channel.ts';

const PATIENCE_MS = 120_000;

/**
 * One library at one thread count, as the driver sees it. Its processes are stopped between requests, so that no
 * spinning worker, compiler or garbage collector of theirs runs while another library is timed.
 */
export class Entrant {
  #channel?: Channel;

  constructor(
    readonly lane: Lane,
    readonly host: Host,
  ) {}

  /** Does nothing if the library is running. After a failure, starts it afresh. */
  async start(): Promise<void> {
    if (this.#channel) return;
    const { library, threads } = this.lane;
    this.#channel = await this.host.open(library);
    const started = await this.ask('start', { library, threads });
    if (started.threads !== threads) {
      await this.close();
      throw new Error(`runs on ${started.threads} of ${threads} threads`);
    }
  }

  async ask<Method extends keyof Requests>(
    method: Method,
    options: Parameters<Requests[Method]>[0],
  ): Promise<Awaited<ReturnType<Requests[Method]>>> {
    const channel = this.#channel;
    if (!channel) throw new Error('is not running');
    const timer = setTimeout(() => this.close(), PATIENCE_MS);
    try {
      this.#signal('SIGCONT');
      const reply = await channel.send({ method, options });
      if ('error' in reply) throw new Error(reply.error);
      this.#signal('SIGSTOP');
      return reply.value as Awaited<ReturnType<Requests[Method]>>;
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    this.#signal('SIGCONT');
    const channel = this.#channel;
    this.#channel = undefined;
    await channel?.close();
  }

  #signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    const pid = this.#channel?.pid;
    if (!pid || process.platform === 'win32') return;
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended, and the next request will say so.
    }
  }
}
