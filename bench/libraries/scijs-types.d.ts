// The parts of two untyped packages that the benchmark uses.

declare module 'ndarray' {
  export interface NdArray {
    data: ArrayLike<number>;
    dtype: string;
    shape: number[];
    stride: number[];
    offset: number;
    size: number;
    get(...indices: number[]): number;
    set(...indicesAndValue: number[]): void;
    lo(...starts: number[]): NdArray;
    hi(...stops: number[]): NdArray;
    pick(...indices: (number | null)[]): NdArray;
    transpose(...axes: number[]): NdArray;
  }
  export default function ndarray(
    data: ArrayLike<number>,
    shape?: number[],
    stride?: number[],
    offset?: number,
  ): NdArray;
}

declare module 'ndarray-ops' {
  import type { NdArray } from 'ndarray';

  const ops: Record<'add' | 'sub' | 'mul', (out: NdArray, a: NdArray, b: NdArray) => void> &
    Record<'subs' | 'muls', (out: NdArray, a: NdArray, scalar: number) => void> &
    Record<'assign' | 'addeq' | 'sqrt' | 'exp', (out: NdArray, a: NdArray) => void> &
    Record<'addseq' | 'mulseq' | 'divseq' | 'maxseq', (out: NdArray, scalar: number) => void> &
    Record<'sum' | 'sup' | 'norm2' | 'norm2squared', (a: NdArray) => number> & {
      expeq(out: NdArray): void;
      argmax(a: NdArray): number[];
    };
  export default ops;
}
