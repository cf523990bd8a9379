/** The program of a pool thread: it instantiates the module on the shared memory, and stays in rayon's loop. */

import { glue, type InitOutput } from '#threaded';
import { builtin, messageOf } from './host.js';
import type { Answer, Invitation } from './spawn.js';

function serve({ module, memory, stackBytes, receiver, arrivals }: Invitation, answer: (answer: Answer) => void): void {
  let exports: InitOutput;
  try {
    exports = glue.start(new WebAssembly.Instance(module, glue.imports(memory)), module, stackBytes);
  } catch (error) {
    answer(messageOf(error));
    return;
  }
  const failureFlag = new Int32Array(memory.buffer, exports.pool_failure_flag() >>> 0, 1);
  Atomics.add(arrivals, 0, 1);
  answer(null);
  // The pool is built between operations, so a long one that is under way gets help first.
  for (const work of [exports.pool_help, () => exports.wbg_rayon_start_worker(receiver)]) {
    try {
      work();
    } catch {
      // A trap unwinds nothing, so the caller would wait for ever, in this job and in each later one.
      exports.pool_expect(0);
      Atomics.store(failureFlag, 0, 1);
    }
  }
}

const parent = builtin('node:worker_threads')?.parentPort;
if (parent) {
  parent.once('message', (invitation) => serve(invitation, (answer) => parent.postMessage(answer)));
} else {
  self.onmessage = ({ data }) => serve(data, postMessage);
  self.onmessageerror = () => postMessage('the host refuses to share the memory with a worker');
}
