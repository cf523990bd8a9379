/** Records the operations of a function that `fuse` runs. */

import { DTYPES, type DType } from '../dtypes.js';
import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import { Axis, END } from '../runtime/axes.js';
import { blank, Descriptor, type Trace } from '../runtime/descriptor.js';
import { WeakArray } from '../runtime/frame.js';
import { Remote } from '../runtime/remote.js';
import { isAbsent } from './options.js';
import { during, fault } from './running.js';

const describeTraced = new Remote<[number[], DType]>('describeTraced', true);
/** Rust takes fewer, and says so. This only keeps the walk's recursion short. */
const MOST_DEPTH = 1024;

/** The holds that the traces under way have on their inputs, so that a `dispose` in the function frees none. */
const holds: NDArray[] = [];
/** How many traces are under way, one inside another. */
export let tracing = 0;

/** The reduction that ends a trace. */
export interface Closing {
  remote: Remote;
  options: readonly unknown[];
  givesScalar: boolean;
}

/** An input, or a step: an element-wise operation, or with no remote a cast. */
export class Node implements Trace {
  input: unknown = undefined;
  remote: Remote | undefined = undefined;
  dtype: unknown = undefined;
  operands: Node[] | undefined = undefined;
  closing: Closing | undefined = undefined;
  depth = 0;
  /** How many steps read it. */
  uses = 0;
  /** Whether `replay.ts` has come to this step, and whether that has made it an input. */
  isTried = false;
  isComputed = false;
  #layout: Descriptor | undefined = undefined;

  /** The nodes that this depends on and then itself, as `src/wasm/calls/engine.rs` reads them. */
  steps(): unknown[] {
    const steps: unknown[] = [];
    const places = new Map<Node, number>();
    const visit = (node: Node): number => {
      const place =
        places.get(node) ??
        steps.push(node.operands ? [node.remote?.number, node.dtype, node.operands.map(visit)] : node.input) - 1;
      places.set(node, place);
      return place;
    };
    visit(this);
    return steps;
  }

  describe(): Descriptor {
    if (this.#layout) return this.#layout;
    const [shape, dtype] = during('fuse', () => describeTraced.call(open(this).steps()));
    const axes = shape.reduceRight((next, extent) => new Axis(extent, 0, next), END);
    const size = shape.reduce((product, extent) => product * extent, 1);
    this.#layout = new Descriptor(undefined, DTYPES.indexOf(dtype), axes, shape.length, size, 0, 0);
    return this.#layout;
  }
}

function open(node: Node): Node {
  if (!node.closing) return node;
  throw fault(
    'argument',
    `cannot take the result of ${node.closing.remote.name} inside fuse, where a reduction comes last`,
  );
}

export const nodeOf = (value: unknown): Node | undefined => descriptorOf(value)?.trace as Node | undefined;

/** Whether an operation on `operands` is to be recorded, and not run. */
export const isTraced = (operands: readonly unknown[]): boolean => tracing > 0 && operands.some(nodeOf);

function held(array: NDArray): NDArray {
  const hold = wrap((descriptorOf(array) as Descriptor).alias());
  holds.push(hold);
  return hold;
}

/** The node of an operand that has been through `operand`. */
export function toNode(operand: unknown): Node {
  const traced = nodeOf(operand);
  if (traced) return open(traced);
  const node = new Node();
  if (operand instanceof WeakArray) node.input = new WeakArray(held(operand.array), operand.kind);
  else node.input = descriptorOf(operand) ? held(operand as NDArray) : operand;
  return node;
}

/** The array that stands for `node` in the user's function. */
export function standIn(node: Node): NDArray {
  const descriptor = blank();
  descriptor.trace = node;
  return wrap(descriptor);
}

function refuseOut(out: unknown): void {
  if (!isAbsent(out)) throw fault('argument', 'cannot write inside fuse: pass { out } to the fused function');
}

export function recordStep(
  remote: Remote | undefined,
  out: unknown,
  dtype: unknown,
  operands: readonly unknown[],
): NDArray {
  refuseOut(out);
  const node = new Node();
  node.remote = remote;
  node.dtype = dtype;
  node.operands = operands.map(toNode);
  for (const operand of node.operands) {
    operand.uses++;
    node.depth = Math.max(node.depth, operand.depth + 1);
  }
  if (node.depth > MOST_DEPTH) throw fault('argument', 'the fused chain is too long');
  return standIn(node);
}

export function recordReduction(operand: unknown, out: unknown, closing: Closing): NDArray {
  refuseOut(out);
  const node = new Node();
  node.operands = [toNode(operand)];
  node.closing = closing;
  return standIn(node);
}

/** Runs `body` with tracing on. The inputs of its nodes last until the outermost trace ends. */
export function withTracing<T>(body: () => T): T {
  tracing++;
  try {
    return body();
  } finally {
    if (--tracing === 0) while (holds.length > 0) holds.pop()?.dispose();
  }
}
