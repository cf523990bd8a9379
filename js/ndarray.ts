/** The array class: its properties, its life, and its zero-copy views. The files in `ops/` add the methods. */

import { during, fault } from './core/running.js';
import { DTYPES, type DType, ITEMSIZES, type TypedArray, type TypedArrays } from './dtypes.js';
import { NdError } from './errors.js';
import { listed, stepOf } from './runtime/axes.js';
import { blank, type Descriptor, F_ORDER, WRITABLE } from './runtime/descriptor.js';
import type { MethodsOf } from './signatures.js';
import type { Order } from './types.js';

/** Any layout over a typed array, in the form that scijs `ndarray` takes. */
export interface Strided<Data = TypedArray> {
  data: Data;
  shape: number[];
  /** In elements. */
  stride: number[];
  offset: number;
}

/** What only the class can do, as the descriptor is private. */
interface Access {
  descriptorOf(value: unknown): Descriptor | undefined;
  descriptorOrBlank(value: unknown): Descriptor;
  own(array: NDArray): Descriptor;
  wrap(descriptor: Descriptor): NDArray;
}

let access!: Access;
/** The descriptor of the array that is being made. A field that starts with its value is a constant to V8. */
let arriving: Descriptor | undefined;

/** @internal The array behind each typed array that was lent out, which this keeps alive. */
export const lenders: WeakMap<object, NDArray> = new WeakMap();

/** A descriptor with the array's shape and dtype, which a traced value works out on demand. */
function layoutOf(array: NDArray): Descriptor {
  const descriptor = own(array);
  return descriptor.trace?.describe() ?? descriptor;
}

/** The constant step of a walk in one order, or 0. A traced value has no layout. */
function stepIn({ size, axes, trace }: Descriptor, isF: boolean): number {
  return trace ? 0 : size === 0 ? 1 : stepOf(axes, isF);
}

function lend(array: NDArray, data: TypedArray): TypedArray {
  lenders.set(data, array);
  return data;
}

function lendData(array: NDArray): TypedArray {
  const descriptor = own(array);
  descriptor.liveOwner();
  if (!array.isCContiguous) {
    throw fault('argument', 'the array is not C-contiguous: strided() shows it in place, and toTypedArray() copies it');
  }
  const shown = descriptor.pin();
  shown.data = lend(array, descriptor.borrow());
  return shown.data;
}

export interface NDArray<D extends DType = DType> extends MethodsOf<typeof import('./methods.js')> {
  /** The views along the first axis. Those of a vector are 0-d arrays. */
  [Symbol.iterator](): IterableIterator<NDArray<D>>;
  /** Disposes the array at the end of a `using` block. */
  [Symbol.dispose](): void;
}

/**
 * An N-dimensional array, or a view of one. Its shape never changes. Make one with `array`, `zeros` and their like.
 *
 * @example
 * const a = nd.array([[1, 2], [3, 4]], { dtype: 'float32' });
 * a.T.add(10).tolist(); // [[11, 13], [12, 14]]
 */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: each operation installs the method that it declares
export class NDArray<D extends DType = DType> {
  readonly #descriptor = arriving as Descriptor;

  static {
    access = {
      descriptorOf(value) {
        // V8 compiles this to a few instructions, and `#descriptor in value` to a call.
        if (!(value instanceof NDArray)) return undefined;
        try {
          return value.#descriptor;
        } catch {
          return undefined;
        }
      },
      descriptorOrBlank(value) {
        try {
          return (value as NDArray).#descriptor;
        } catch {
          return blank();
        }
      },
      own(array) {
        try {
          return array.#descriptor;
        } catch {
          throw fault('argument', 'a Proxy or a copy of an NDArray cannot stand for it');
        }
      },
      wrap(descriptor) {
        arriving = descriptor;
        return new NDArray();
      },
    };
  }

  private constructor() {
    if (arriving === undefined) {
      throw new NdError('argument', 'NDArray: make an array with array(), zeros() or their like');
    }
    arriving = undefined;
  }

  /** The extent of each axis. */
  get shape(): readonly number[] {
    const layout = layoutOf(this);
    layout.shown ??= {};
    layout.shown.shape ??= Object.freeze(listed(layout.axes, 'extent'));
    return layout.shown.shape;
  }

  /** The distance between neighbours along each axis, in elements. */
  get strides(): readonly number[] {
    const layout = own(this);
    layout.shown ??= {};
    layout.shown.strides ??= Object.freeze(listed(layout.axes, 'stride'));
    return layout.shown.strides;
  }

  /** The number of axes. */
  get ndim(): number {
    return layoutOf(this).rank;
  }

  /** The number of elements. */
  get size(): number {
    return layoutOf(this).size;
  }

  /** The type of the elements. */
  get dtype(): D {
    return DTYPES[layoutOf(this).dtype] as D;
  }

  /** The bytes in one element. */
  get itemsize(): number {
    return ITEMSIZES[layoutOf(this).dtype];
  }

  /** The bytes that a copy would take. */
  get nbytes(): number {
    return this.size * this.itemsize;
  }

  /** The stored order. A view inherits it, unless it is contiguous only in the other order. */
  get order(): Order {
    return own(this).flags & F_ORDER ? 'F' : 'C';
  }

  /** The constant step of a walk in {@link order}, or 0: ND4J's element-wise stride. */
  get ews(): number {
    return stepIn(own(this), this.order === 'F');
  }

  /** Whether the elements are adjacent in C order. */
  get isCContiguous(): boolean {
    return stepIn(own(this), false) === 1;
  }

  /** Whether the elements are adjacent in F order. */
  get isFContiguous(): boolean {
    return stepIn(own(this), true) === 1;
  }

  /** False for a broadcast view, one whose elements overlap, and views of those. */
  get writable(): boolean {
    return (own(this).flags & WRITABLE) !== 0;
  }

  /** Whether this array has been disposed. */
  get disposed(): boolean {
    return own(this).isDisposed;
  }

  /** The view with the axes in reverse order. */
  get T(): NDArray<D> {
    return (this as NDArray).transpose() as NDArray<D>;
  }

  /**
   * A typed array over the elements of a C-contiguous array. Nothing is copied, so writes go both ways. It is valid
   * until the array is disposed, and pins the array in the heap until then.
   *
   * @example
   * const a = nd.zeros([2, 2], { dtype: 'float32' });
   * a.data.set([1, 2, 3, 4]);
   * a.get(1, 0); // 3
   */
  get data(): TypedArrays[D] {
    const descriptor = own(this);
    const lent = descriptor.shown?.data;
    // Growth empties the views of a heap that is not shared.
    return (lent?.length === descriptor.size ? lent : during('data', () => lendData(this))) as TypedArrays[D];
  }

  /**
   * Any layout in place, as scijs `ndarray` takes it. Its `data` is valid, and pins the array, as {@link data} does.
   *
   * @example
   * const { data, stride, offset } = nd.arange(6).reshape([2, 3]).T.strided();
   * data[offset + 2 * stride[0] + stride[1]]; // 5
   */
  strided(): Strided<TypedArrays[D]> {
    return during('strided', () => {
      const descriptor = own(this);
      descriptor.pin();
      const { axes, offset, cell } = descriptor;
      const data = lend(this, descriptor.borrow(0, Math.floor(cell.bytes / this.itemsize))) as TypedArrays[D];
      return { data, shape: listed(axes, 'extent'), stride: listed(axes, 'stride'), offset };
    });
  }

  /**
   * Releases this array now. The bytes go when the last array that shares them goes. Twice is harmless, and never
   * is fine too: forgotten arrays are collected.
   */
  dispose(): void {
    own(this).dispose();
  }

  /** Lets this array escape every `scope`, and returns it. */
  keep(): this {
    if (this.disposed) during('keep', () => own(this).liveOwner());
    own(this).scope = undefined;
    return this;
  }

  get [Symbol.toStringTag](): string {
    return 'NDArray';
  }
}

/** @internal The descriptor of `value`, if it is an `NDArray`. */
export const descriptorOf: Access['descriptorOf'] = access.descriptorOf;
/** @internal The same, or a blank one. It is quicker for an `NDArray`, and far slower for anything else. */
export const descriptorOrBlank: Access['descriptorOrBlank'] = access.descriptorOrBlank;
const { own } = access;
/** @internal */
export const wrap: Access['wrap'] = access.wrap;

declare global {
  /** For projects whose `lib` does not have it yet. */
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

// Compilers fall back on the registered symbol where the host has none of its own.
for (const symbol of [Symbol.dispose, Symbol.for('Symbol.dispose')].filter(Boolean)) {
  Object.defineProperty(NDArray.prototype, symbol, { value: NDArray.prototype.dispose, writable: true });
}
