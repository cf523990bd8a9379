//! Running sums and products down the columns of a matrix.
//!
//! Each result comes from the one before it, as in NumPy, so only columns and matrices run side by side.

use std::array::from_fn;

use super::fold::{Combine, Product, Sum};
use super::strided::copy_bytes;
use crate::dtype::DType;
use crate::simd::{Vector, f32x4, f64x2, inlined, transpose, u64x2, unrolled, written_out};

/// The elements in a band of short rows, whose columns are walked in turn. So few keep memory streaming.
const BAND: usize = 256;
/// Rows of this many bytes go one after another: a result is back from the cache by the time the next row needs it.
const LONG_ROW_BYTES: usize = 128;
/// Matrices of one column that advance together, to hide the latency of each step.
const CHAINS: usize = 4;

/// Adjacent matrices of `rows` rows, `stride` elements apart, of which the first `cols` columns are scanned.
#[derive(Clone, Copy)]
pub(crate) struct Matrices {
    pub(crate) source: *const u8,
    pub(crate) target: *mut u8,
    pub(crate) count: usize,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) stride: usize,
}

// SAFETY: it only describes memory, and whoever scans it vouches for that.
unsafe impl Sync for Matrices {}

/// Safe to call when the elements are aligned, readable in the source and writable in the target, and the target
/// either is the source or does not overlap it.
pub(crate) type Scan = unsafe fn(Matrices);

/// The running sum or product of `float32`, `float64` or a 64-bit integer type.
pub(crate) fn running(dtype: DType, is_product: bool) -> Scan {
    fn of<C: Combine, const IS_PRODUCT: bool>(dtype: DType) -> Scan {
        match dtype {
            DType::Float32 => scan::<f32x4, C>,
            DType::Float64 => scan::<f64x2, C>,
            _ => scan_integers::<C, IS_PRODUCT>,
        }
    }
    if is_product { of::<Product, true>(dtype) } else { of::<Sum, false>(dtype) }
}

/// A step on integers is quickest in plain registers, so lines of them need not hide its latency.
// SAFETY: as for `scan`.
#[allow(unsafe_op_in_unsafe_fn)]
unsafe fn scan_integers<C: Combine, const IS_PRODUCT: bool>(matrices: Matrices) {
    if matrices.stride > 1 {
        return scan::<u64x2, C>(matrices);
    }
    let (mut source, mut target) = (matrices.source.cast::<u64>(), matrices.target.cast::<u64>());
    for _ in 0..matrices.count {
        let mut total = u64::from(IS_PRODUCT);
        let mut take = inlined(
            #[inline(always)]
            |steps: usize| {
                written_out!(for step in ..4 => {
                    if step < steps {
                        let next = *source.add(step);
                        total = if IS_PRODUCT { total.wrapping_mul(next) } else { total.wrapping_add(next) };
                        *target.add(step) = total;
                    }
                });
                (source, target) = (source.add(steps), target.add(steps));
            },
        );
        for _ in 0..matrices.rows / 4 {
            take(4);
        }
        take(matrices.rows % 4);
    }
}

// SAFETY: every offset is that of an element of the matrices, for which the caller of a `Scan` vouches.
#[allow(unsafe_op_in_unsafe_fn)]
unsafe fn scan<V: Vector, C: Combine>(Matrices { source, target, count, rows, cols, stride }: Matrices) {
    let size = size_of::<V::Lane>();
    let (step, matrix_bytes, band) = (stride * size, rows * stride * size, BAND / cols);
    let one = |start: *const u8, at: usize| V::splat(*start.add(at).cast());
    let put_one = |at: usize, value: V| *target.add(at).cast() = value.lane(0);
    let chained = if V::IS_FLOAT && stride == 1 { count - count % CHAINS } else { 0 };
    for first in (0..chained).step_by(CHAINS) {
        let starts: [usize; CHAINS] = from_fn(|chain| (first + chain) * matrix_bytes);
        // The first few steps leave whole squares.
        let lead = rows.min(CHAINS + rows % CHAINS);
        let totals = walk::<V, C, CHAINS>(starts, 0..lead, size, |at| one(source, at), |at| one(target, at), put_one);
        if lead < rows {
            let at = starts[0] + lead * size;
            let (source, target, bytes) = (source.add(at), target.add(at), (rows - lead) * size);
            match V::LANES {
                4 => in_squares::<V, C, 4>(source, target, matrix_bytes, bytes, totals),
                _ => in_squares::<V, C, 2>(source, target, matrix_bytes, bytes, totals),
            }
        }
    }
    for matrix in chained..count {
        if cols * size >= LONG_ROW_BYTES {
            let at = matrix * matrix_bytes;
            row_by_row::<V, C>(source.add(at), target.add(at), rows, step, cols * size);
            continue;
        }
        for rows in (0..rows).step_by(band).map(|first| first..rows.min(first + band)) {
            let (mut at, end) = (matrix * matrix_bytes, matrix * matrix_bytes + cols * size);
            let (read, last, put) = (
                |at| V::read(source.add(at)),
                |at| V::read(target.add(at)),
                |at, value: V| value.write(target.add(at)),
            );
            while at + 64 <= end {
                walk::<V, C, 4>(from_fn(|vector| at + 16 * vector), rows.clone(), step, read, last, put);
                at += 64;
            }
            while at + 32 < end || at + 16 == end {
                walk::<V, C, 1>([at], rows.clone(), step, read, last, put);
                at += 16;
            }
            if at + 16 < end {
                // A walk takes as long as one of its chains, so the last vector steps back to share one.
                walk::<V, C, 2>([at, end - 16], rows, step, read, last, put);
            } else if V::LANES == 4 && at + size < end {
                // Of two columns, the second is done twice.
                let starts = [at, at + size, end - size];
                walk::<V, C, 3>(starts, rows, step, |at| one(source, at), |at| one(target, at), put_one);
            } else if at < end {
                walk::<V, C, 1>([at], rows, step, |at| one(source, at), |at| one(target, at), put_one);
            }
        }
    }
}

/// Scans rows of so many `bytes`, which are more than a vector, in the order of their memory.
#[inline(never)]
#[allow(unsafe_op_in_unsafe_fn)]
unsafe fn row_by_row<V: Vector, C: Combine>(
    mut source: *const u8,
    mut target: *mut u8,
    rows: usize,
    step: usize,
    bytes: usize,
) {
    // The last two vectors may overlap, so their totals stay in registers.
    let ends = [(bytes - 17) / 16 * 16, bytes - 16];
    let mut totals = ends.map(|at| V::read(source.add(at)));
    if source != target {
        copy_bytes(target, source, bytes);
    }
    for _ in 1..rows {
        let above = target;
        (source, target) = (source.add(step), target.add(step));
        let mut at = 0;
        loop {
            C::combine(V::read(above.add(at)), V::read(source.add(at))).write(target.add(at));
            at += 16;
            if at == ends[0] {
                break;
            }
        }
        totals = unrolled(|n| C::combine(totals[n], V::read(source.add(ends[n]))));
        written_out!(for n in ..2 => { totals[n].write(target.add(ends[n])) });
    }
}

/// Scans `rows` of the columns at `starts`, going on from the results that `last` reads in the row before, and
/// returns the last results.
#[inline(always)]
fn walk<V: Vector, C: Combine, const N: usize>(
    starts: [usize; N],
    rows: std::ops::Range<usize>,
    step: usize,
    read: impl Fn(usize) -> V,
    last: impl Fn(usize) -> V,
    put: impl Fn(usize, V),
) -> [V; N] {
    if rows.start == 0 {
        starts.into_iter().for_each(|start| put(start, read(start)));
    }
    let first = rows.start.max(1);
    let mut totals = starts.map(|start| last(start + (first - 1) * step));
    for row in first..rows.end {
        totals = from_fn(|column| C::combine(totals[column], read(starts[column] + row * step)));
        (0..N).for_each(|column| put(starts[column] + row * step, totals[column]));
    }
    totals
}

/// Goes on from the `totals` of lines that lie so far `apart`, for a vector or more. Transposes give each line a lane.
#[inline(always)]
unsafe fn in_squares<V: Vector, C: Combine, const LANES: usize>(
    source: *const u8,
    target: *mut u8,
    apart: usize,
    bytes: usize,
    totals: [V; CHAINS],
) {
    let mut totals: [V; 2] =
        unrolled(|square| transpose::<V, LANES>(unrolled(|line| totals[(square * LANES + line) % CHAINS]))[0]);
    let mut at = 0;
    loop {
        written_out!(for square in ..CHAINS / LANES => {
            let place = |line: usize| at + (square * LANES + line) * apart;
            // SAFETY, here and below: the caller's.
            let mut steps = transpose::<V, LANES>(unrolled(|line| unsafe { V::read(source.add(place(line))) }));
            written_out!(for step in ..LANES => {
                totals[square] = C::combine(totals[square], steps[step]);
                steps[step] = totals[square];
            });
            let lines = transpose(steps);
            written_out!(for line in ..LANES => { unsafe { lines[line].write(target.add(place(line))) } });
        });
        at += 16;
        if at == bytes {
            break;
        }
    }
}
