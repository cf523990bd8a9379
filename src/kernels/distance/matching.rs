//! The distance between each row of one matrix and the same row of another.

use std::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::real::Real;
use super::{Metric, gram, pair, query};
use crate::dtype::Element;
use crate::kernels::elementwise::arithmetic;
use crate::kernels::fold::{self, Fold};
use crate::kernels::gemm::tail;
use crate::kernels::kernel::Rows;
use crate::kernels::strided::copy_bytes;
use crate::parallel;
use crate::simd::{Vector, u8x16};

/// Shorter rows share the work of a call, and of combining their lanes, with the others of a block.
const LONG_ROW_BYTES: usize = 512;
/// The same for a cosine, which has three sums.
const LONG_ANGLE_BYTES: usize = 1280;
/// The rows of a block of each matrix, and their terms, stay in the first-level cache.
const BLOCK_BYTES: usize = 8 * 1024;
const BLOCK_ROWS: usize = 512;
const TASK_BYTES: usize = 64 * 1024;

/// Whether [`row_by_row`] is quicker than the engine, which is good at plain folds of short rows.
pub(crate) fn suits_rows(metric: Metric, row_bytes: usize) -> bool {
    row_bytes >= LONG_ROW_BYTES || is_angular(metric) || matches!(metric, Metric::Euclidean | Metric::SqEuclidean)
}

fn is_angular(metric: Metric) -> bool {
    matches!(metric, Metric::Cosine | Metric::CosineSimilarity)
}

/// Sets each of `out` to the distance between a row of `a` and the same row of `b`, if it [`suits_rows`] of their length.
pub(crate) fn row_by_row<T: Real + Element>(metric: Metric, a: &[T], b: &[T], out: &mut [T]) {
    let depth = a.len() / out.len();
    let row_bytes = depth * size_of::<T>();
    let is_long = row_bytes >= if is_angular(metric) { LONG_ANGLE_BYTES } else { LONG_ROW_BYTES };
    let threads = parallel::threads_for(4 * size_of_val(a) as u64);
    let per_block = (BLOCK_BYTES / row_bytes).clamp(4, BLOCK_ROWS) / 4 * 4;
    let per_task = (TASK_BYTES / row_bytes + 1).next_multiple_of(per_block);
    parallel::for_each_chunk(out, per_task, threads, |task, out| {
        for (block, out) in out.chunks_mut(per_block).enumerate() {
            let start = (task * per_task + block * per_block) * depth;
            let (a, b) = (&a[start..][..out.len() * depth], &b[start..][..out.len() * depth]);
            if is_long || !measure_block(metric, a, b, out) {
                for (row, result) in out.iter_mut().enumerate() {
                    if is_long || f64::is_nan((*result).into()) {
                        *result = pair::distance(metric, &a[row * depth..][..depth], &b[row * depth..][..depth]);
                    }
                }
            }
        }
    });
}

/// Sets the distances of a block of short rows, and tells whether all can be trusted. The others are NaN.
#[inline(never)]
fn measure_block<T: Real + Element>(metric: Metric, a: &[T], b: &[T], out: &mut [T]) -> bool {
    assert!(a.len() == b.len() && size_of_val(a) <= BLOCK_BYTES && out.len() <= BLOCK_ROWS);
    let (rows, depth, is_angular) = (out.len(), a.len() / out.len(), is_angular(metric));
    let mut terms = MaybeUninit::<[u8x16; BLOCK_BYTES / 16]>::uninit();
    let mut lists = MaybeUninit::<[[T; BLOCK_ROWS]; 3]>::uninit();
    let [totals, a_squares, b_squares] = [0, 1, 2].map(|n| lists.as_mut_ptr().cast::<T>().wrapping_add(n * BLOCK_ROWS));
    let [terms, a_rows, b_rows] = [terms.as_mut_ptr().cast(), a.as_ptr().cast_mut(), b.as_ptr().cast_mut()]
        .map(|start| Rows::new(start.cast(), (depth * size_of::<T>()) as isize));
    let [low, high] = T::SAFE_SQUARES.map(T::constant);
    let finish = query::from_similarities::<T>(metric, gram::share_for(2 * depth.div_ceil(T::LANES)));
    // SAFETY: there is room for the terms of all rows, and each list has whole vectors for them.
    unsafe {
        let sum = |fold: &dyn Fold, rows_of: Rows, list: *mut T| {
            // The lanes past the last row are read too.
            T::constant(1.0).write(list.add((rows - 1) / T::LANES * T::LANES).cast());
            fold.along_rows(list.cast(), rows_of, rows, depth, 0);
        };
        let term = if is_angular { arithmetic::multiply } else { arithmetic::squared_difference };
        term(T::DTYPE).run(&[a_rows, b_rows], terms, 1, a.len());
        sum(fold::sum(T::DTYPE), terms, totals);
        if is_angular {
            sum(fold::sum_of_squares(T::DTYPE), a_rows, a_squares);
            sum(fold::sum_of_squares(T::DTYPE), b_rows, b_squares);
        }
        let (mut doubts, mut zeros, mut row) = (T::Vector::zeroed(), T::Vector::zeroed(), 0);
        while row < rows {
            let read = |list: *mut T| T::Vector::read(list.add(row).cast());
            let (total, is_safe) = (read(totals), |squares: T::Vector| low.less(squares) & squares.less(high));
            let (distances, trusted) = if is_angular {
                let (a_squares, b_squares) = (read(a_squares), read(b_squares));
                let (distances, is_exact) = finish(total / (T::root(a_squares) * T::root(b_squares)));
                (distances, is_exact & is_safe(a_squares) & is_safe(b_squares))
            } else {
                let is_zero = total.equal(T::Vector::zeroed());
                zeros = zeros | is_zero;
                (if metric == Metric::Euclidean { T::root(total) } else { total }, is_safe(total) | is_zero)
            };
            (distances | !trusted).write(totals.add(row).cast());
            (doubts, row) = (doubts | !trusted, row + T::LANES);
        }
        copy_bytes(out.as_mut_ptr().cast(), totals.cast(), size_of_val(out));
        if zeros.first_set().is_some() && any_gap_vanishes(a, b) {
            out.iter_mut().filter(|distance| **distance == T::zeroed()).for_each(|zero| *zero = T::nearest(f64::NAN));
            return false;
        }
        doubts.first_set().is_none()
    }
}

/// Whether a square of a difference may have underflowed to zero. Equal rows are too common to measure each again.
fn any_gap_vanishes<T: Real>(a: &[T], b: &[T]) -> bool {
    let least = T::constant(T::SAFE_SQUARES[0].sqrt());
    let vanishes = |a: T::Vector, b: T::Vector| (a - b).absolute().less(least) & !a.equal(b);
    let vectors = a.chunks_exact(T::LANES).zip(b.chunks_exact(T::LANES));
    a.len() < T::LANES
        || vectors
            .fold(vanishes(tail(a), tail(b)), |any, (a, b)| any | vanishes(Vector::load(a), Vector::load(b)))
            .first_set()
            .is_some()
}
