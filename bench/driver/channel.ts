import type { Reply, Request } from '../contestant/protocol.ts';

/** The way to one contestant, wherever it runs. */
export interface Channel {
  /** Its process, or the negated id of its process group. */
  pid: number | undefined;
  /** Rejects if the contestant has died. */
  send(request: Request): Promise<Reply>;
  close(): unknown;
}

export interface Host {
  /** Such as "Node 20.20.2". */
  name: string;
  open(library: string): Promise<Channel>;
  /** Where a contestant finds a file of the project. */
  locate(file: string): string;
  close(): unknown;
}
