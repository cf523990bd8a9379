//! The innermost loops, which fold pairs of elements into sums held in registers.
//!
//! Their form follows from how V8 compiles them. It has 15 vector registers, and it moves every load
//! of a basic block ahead of the block's arithmetic. So a step has at most 8 sums and 6 loads, and each
//! unrolled step ends in a branch of its own.

use std::array::from_fn;

use bytemuck::{Zeroable, cast};

use super::matrix::{read, write};
use super::{Factor, Matrix};
use crate::kernels::cursor::Cursor;
use crate::kernels::fold::Quarters;
use crate::simd::{self, Vector, fold_four, fold_lanes, fold_square, last_bytes, update, written_out};

/// How many vectors wide a panel is, but for the last.
pub(super) const PANEL_VECTORS: usize = 4;
const SHORT_ROW_BYTES: usize = 256;

/// How pairs of elements fold into one value. It starts at zero, and a pair of zeros leaves it as it is.
pub(crate) trait Fold<T: Factor> {
    /// How many steps of the innermost loop are worth their code.
    const UNROLL: usize = 1;

    fn step(sum: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector;

    /// A step from zero, but for the sign of a zero.
    #[inline(always)]
    fn first_step(a: T::Vector, b: T::Vector) -> T::Vector {
        Self::step(T::Vector::zeroed(), a, b)
    }

    #[inline(always)]
    fn merge(first: T::Vector, second: T::Vector) -> T::Vector {
        first + second
    }
}

/// The fold of a matrix product.
pub(crate) struct Dot;

impl<T: Factor> Fold<T> for Dot {
    const UNROLL: usize = 2 * T::LANES;

    #[inline(always)]
    fn step(sum: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        sum + a * b
    }

    #[inline(always)]
    fn first_step(a: T::Vector, b: T::Vector) -> T::Vector {
        a * b
    }
}

/// The fold of a product of the integers whose bits the elements carry.
pub(super) struct IntegerDot;

impl<T: Factor> Fold<T> for IntegerDot {
    const UNROLL: usize = T::LANES / 2;

    #[inline(always)]
    fn step(sum: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        cast(cast::<_, T::Integers>(sum) + cast::<_, T::Integers>(a) * cast(b))
    }

    #[inline(always)]
    fn merge(first: T::Vector, second: T::Vector) -> T::Vector {
        cast(cast::<_, T::Integers>(first) + cast(second))
    }
}

/// The loops of one fold, so that the code around them exists once for each element type.
pub(crate) struct Kernels<T> {
    /// For panels of one vector, two, and so on.
    pub(super) strips: [unsafe fn(&Strip<'_, T>); PANEL_VECTORS],
    /// Folds each contiguous row of a matrix with one vector, and merges the results into a slice.
    pub(super) rows: fn(Matrix<'_, T>, &[T], &mut [T]),
    /// The same, for rows that are few or shorter than a vector.
    pub(super) each_row: fn(Matrix<'_, T>, &[T], &mut [T]),
    /// Merges each element of the second slice into the first.
    pub(super) merge: fn(&mut [T], &[T]),
    /// Whether the loops for shallow products may stand in.
    pub(super) is_float_product: bool,
}

impl<T: Factor> Kernels<T> {
    pub(crate) const fn of<F: Fold<T>>() -> Self {
        Self {
            strips: [strip::<T, F, 4, 1>, strip::<T, F, 4, 2>, strip::<T, F, 2, 3>, strip::<T, F, 2, 4>],
            rows: rows::<T, F>,
            each_row: each_row::<T, F>,
            merge: merge::<T, F>,
            is_float_product: false,
        }
    }
}

/// Some rows of the left operand against one panel of the right. All rows here are contiguous.
pub(super) struct Strip<'a, T> {
    pub(super) a: Matrix<'a, T>,
    /// A row of whole vectors for each column of `a`, with no gaps.
    pub(super) panel: &'a [T],
    /// The results for earlier columns of `a`. It may be `out`.
    pub(super) earlier: Option<Matrix<'a, T>>,
    pub(super) bias: Option<Matrix<'a, T>>,
    pub(super) out: Matrix<'a, T>,
}

/// # Safety
/// `a` has columns. The other matrices have as many rows as it, of `VECTORS` vectors, and `out` is the caller's to write.
unsafe fn strip<T: Factor, F: Fold<T>, const ROWS: usize, const VECTORS: usize>(strip: &Strip<'_, T>) {
    // The rows of a tile lie far apart, so that each walks on through memory from one tile to the next.
    let (apart, cursor) = (strip.a.rows.div_ceil(ROWS), Cursor::new());
    for first in 0..apart {
        let mut rows = [strip.a.at(first, 0).cast_const(); ROWS];
        for part in 1..ROWS {
            let exists = first + part * apart < strip.a.rows;
            rows[part] = rows[part - 1].wrapping_offset(if exists { apart as isize * strip.a.row_stride } else { 0 });
        }
        // SAFETY: the rows and the panel are as deep as `a` has columns.
        let sums = unsafe { tile::<T, F, ROWS, VECTORS>(&rows, strip.panel.as_ptr(), strip.a.columns, cursor) };
        for (part, mut sums) in sums.into_iter().enumerate() {
            let row = first + part * apart;
            if part > 0 && row >= strip.a.rows {
                break;
            }
            // SAFETY: each matrix has this row, of `VECTORS` vectors.
            let vector = |of: Matrix<'_, T>, index: usize| unsafe { read(of.at(row, 0).add(index * T::LANES)) };
            if let Some(earlier) = strip.earlier {
                sums = from_fn(|index| F::merge(vector(earlier, index), sums[index]));
            }
            if let Some(bias) = strip.bias {
                sums = from_fn(|index| sums[index] + vector(bias, index));
            }
            for (index, sum) in sums.into_iter().enumerate() {
                // SAFETY: likewise.
                unsafe { write(strip.out.at(row, 0).add(index * T::LANES), sum) };
            }
        }
    }
}

/// # Safety
/// `depth` is not zero. Each row has that many elements, and the panel that many times `VECTORS` vectors.
#[inline(always)]
pub(super) unsafe fn tile<T: Factor, F: Fold<T>, const ROWS: usize, const VECTORS: usize>(
    rows: &[*const T; ROWS],
    panel: *const T,
    mut depth: usize,
    mut cursor: Cursor,
) -> [[T::Vector; VECTORS]; ROWS] {
    let mut sums = [[T::Vector::zeroed(); VECTORS]; ROWS];
    loop {
        let b = panel.wrapping_byte_add(cursor.bytes * VECTORS * T::LANES);
        written_out!(for step in ..F::UNROLL => {
            // SAFETY: `step` is below `depth`.
            let b: [_; VECTORS] = from_fn(|index| unsafe { read(b.add((step * VECTORS + index) * T::LANES)) });
            for row in 0..ROWS {
                // SAFETY: likewise.
                let a = unsafe { *rows[row].wrapping_byte_add(cursor.bytes).add(step) }.splat();
                sums[row] = from_fn(|index| F::step(sums[row][index], a, b[index]));
            }
            if depth == step + 1 {
                return sums;
            }
        });
        cursor.advance(F::UNROLL * size_of::<T>());
        depth -= F::UNROLL;
    }
}

/// The last vector of `values`, with zeros in the lanes that whole vectors from the start have covered.
#[inline(always)]
pub(crate) fn tail<T: Factor>(values: &[T]) -> T::Vector {
    T::Vector::load(&values[values.len() - T::LANES..]) & last_bytes(size_of_val(values) % 16)
}

/// Rows are no shorter than a vector. They go four at a time, one from each quarter of the matrix, as memory serves a few
/// long streams best.
fn rows<T: Factor, F: Fold<T>>(a: Matrix<'_, T>, x: &[T], results: &mut [T]) {
    assert!(a.columns == x.len() && a.column_stride == 1 && a.rows == results.len() && x.len() >= T::LANES);
    let (last, fresh, x_tail) = (x.len() - T::LANES, last_bytes::<T::Vector>(size_of_val(x) % 16), tail(x));
    // SAFETY, here and below: `x` has a whole vector, and the rows are as long.
    let with_tail = |sum, row: *const T| F::step(sum, unsafe { read(row.add(last)) } & fresh, x_tail);
    let (has_tail, whole) = (!x.len().is_multiple_of(T::LANES), x.len() - x.len() % T::LANES);
    let beside = if size_of_val(x) < SHORT_ROW_BYTES { a.rows - a.rows % 4 } else { 0 };

    let (mut quarters, x_head, mut has_more) = (Quarters::new(a.rows_from(0), beside), T::Vector::load(x), beside > 0);
    while has_more {
        let rows: [*const T; 4] = from_fn(|row| quarters.rows.row(row).cast_const().cast());
        let step = |sums: [T::Vector; 4], at: usize| -> [T::Vector; 4] {
            simd::unrolled(|row| unsafe { F::step(sums[row], read(rows[row].add(at)), read(x.as_ptr().add(at))) })
        };
        let (mut sums, mut at) = (simd::unrolled(|row| F::first_step(unsafe { read(rows[row]) }, x_head)), T::LANES);
        while at < whole {
            (sums, at) = (step(sums, at), at + T::LANES);
        }
        if has_tail {
            sums = simd::unrolled(|row| with_tail(sums[row], rows[row]));
        }
        let (earlier, four) = (unsafe { quarters.read(results.as_ptr()) }, fold_four(sums, F::merge));
        unsafe { quarters.write(results.as_mut_ptr(), simd::unrolled(|half| F::merge(earlier[half], four[half]))) };
        has_more = quarters.advance();
    }

    let (quarter, cursor) = ((a.rows - beside).div_ceil(4), Cursor::new());
    for first in beside..beside + quarter {
        let rows: [_; 4] = from_fn(|part| a.at((first + part * quarter).min(a.rows - 1), 0).cast_const());
        let mut sums = unsafe { four_rows::<T, F>(&rows, x, cursor) };
        if has_tail {
            sums = simd::unrolled(|part| with_tail(sums[part], rows[part]));
        }
        for (square, sums) in sums.chunks_exact(T::LANES).enumerate() {
            let (first, sums) = (first + square * T::LANES * quarter, fold_square(sums, F::merge));
            for lane in 0..T::LANES {
                if let Some(result) = results.get_mut(first + lane * quarter) {
                    *result = F::merge(result.splat(), sums.lane(lane).splat()).lane(0);
                }
            }
        }
    }
}

/// # Safety
/// `x` has a whole vector, and each row is as long.
#[inline(always)]
unsafe fn four_rows<T: Factor, F: Fold<T>>(rows: &[*const T; 4], x: &[T], mut cursor: Cursor) -> [T::Vector; 4] {
    let (mut sums, mut left) = ([T::Vector::zeroed(); 4], x.len() / T::LANES);
    loop {
        written_out!(for step in ..F::UNROLL.div_ceil(2) => {
            // SAFETY: `step` is below the number of vectors that are left.
            let vector = |of: *const T| unsafe { read(of.wrapping_byte_add(cursor.bytes).add(step * T::LANES)) };
            let x = vector(x.as_ptr());
            sums = from_fn(|row| F::step(sums[row], vector(rows[row]), x));
            if left == step + 1 {
                return sums;
            }
        });
        cursor.advance(F::UNROLL.div_ceil(2) * 16);
        left -= F::UNROLL.div_ceil(2);
    }
}

fn each_row<T: Factor, F: Fold<T>>(a: Matrix<'_, T>, x: &[T], results: &mut [T]) {
    assert!(a.columns == x.len() && a.column_stride == 1 && a.rows == results.len());
    // Rows that fill no vector, such as points, each get a lane instead.
    let beside = if T::LANES == 4 && x.len() < 4 { a.rows - a.rows % 4 } else { 0 };
    let mut start = a.at(0, 0);
    for results in results[..beside].as_chunks_mut::<4>().0 {
        let mut sums = T::Vector::zeroed();
        written_out!(for column in ..3 => {
            if column < x.len() {
                // SAFETY: these four rows have the column.
                let lanes: [T; 4] = simd::unrolled(|row| unsafe { *start.offset(row as isize * a.row_stride).add(column) });
                sums = F::step(sums, T::Vector::load(&lanes), x[column].splat());
            }
        });
        F::merge(T::Vector::load(results), sums).store(results);
        start = start.wrapping_offset(a.row_stride.wrapping_mul(4));
    }
    for (row, result) in (beside..).zip(&mut results[beside..]) {
        *result = F::merge(result.splat(), fold_pair::<T, F>(a.row(row), x).splat()).lane(0);
    }
}

fn merge<T: Factor, F: Fold<T>>(totals: &mut [T], more: &[T]) {
    update(totals, more, F::merge);
}

/// Folds two slices of one length.
#[inline(never)]
pub(crate) fn fold_pair<T: Factor, F: Fold<T>>(a: &[T], b: &[T]) -> T {
    let b = &b[..a.len()];
    let zero = T::Vector::zeroed();
    if a.len() < T::LANES {
        return a.iter().zip(b).fold(zero, |sum, (a, b)| F::step(sum, a.splat(), b.splat())).lane(0);
    }
    let mut sums = [zero; 4];
    let (a_groups, b_groups) = (a.chunks_exact(4 * T::LANES), b.chunks_exact(4 * T::LANES));
    for (a, b) in a_groups.remainder().chunks_exact(T::LANES).zip(b_groups.remainder().chunks_exact(T::LANES)) {
        sums[0] = F::step(sums[0], T::Vector::load(a), T::Vector::load(b));
    }
    sums[1] = F::step(zero, tail(a), tail(b));
    for (a, b) in a_groups.zip(b_groups) {
        sums = from_fn(|part| {
            F::step(sums[part], T::Vector::load(&a[part * T::LANES..]), T::Vector::load(&b[part * T::LANES..]))
        });
    }
    let sum = F::merge(F::merge(sums[0], sums[1]), F::merge(sums[2], sums[3]));
    fold_lanes(sum, F::merge)
}
