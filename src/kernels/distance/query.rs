//! Cosines between one row and many. Memory bounds this search, so one pass takes both products and norms.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::real::Real;
use super::{Metric, gram, pair};
use crate::kernels::cursor::Cursor;
use crate::kernels::gemm::{Matrix, tail};
use crate::parallel;
use crate::simd::{Vector, fold_lanes};
use crate::sweep::Sweep;

/// The most results of one task.
const TASK_ROWS: usize = 256;

/// Whether `a` is one row, of a length that one sum for each lane adds up accurately.
pub(super) fn suits<T: Real>(a: Matrix<'_, T>) -> bool {
    a.rows == 1 && (T::LANES..=512 * T::LANES).contains(&a.columns)
}

/// Sets the one row of `out` to the cosine distance or similarity between `query` and each of `rows`.
///
/// # Safety
/// The elements of `out` must be writable, distinct, and in no other use.
pub(super) unsafe fn cosines<T: Real>(metric: Metric, query: &[T], rows: Matrix<'_, T>, out: Matrix<'_, T>) {
    let (query_squares, share) = (pair::squared_norm(query), gram::share_for(2 * query.len() / T::LANES));
    let query_scale = if pair::is_safe::<T>(query_squares) { 1.0 / query_squares.sqrt() } else { f64::NAN };
    let threads = parallel::threads_for(rows.rows as u64 * (query.len() as u64 + 64) * size_of::<T>() as u64 * 2);
    let tasks = rows.rows.div_ceil(TASK_ROWS);
    let sweep = Sweep::new(tasks, threads, rows.rows as u64 * size_of_val(query) as u64);
    parallel::for_each(tasks, threads, |claimed| {
        let (start, mut results) = (sweep.task(claimed) * TASK_ROWS, [T::zeroed(); TASK_ROWS]);
        let len = TASK_ROWS.min(rows.rows - start);
        // One row from each quarter, as memory serves a few long streams best.
        let quarter = len.div_ceil(4);
        for first in 0..quarter {
            let indices: [_; 4] = from_fn(|part| (first + part * quarter).min(len - 1));
            let four: [_; 4] = from_fn(|part| rows.row(start + indices[part]));
            for (part, [dot, squares]) in dots_and_squares(&four, query).into_iter().enumerate() {
                let similarity = (dot.into() * query_scale / squares.into().sqrt()).clamp(-1.0, 1.0);
                results[indices[part]] = match metric {
                    _ if !pair::is_safe::<T>(squares.into()) => pair::distance(metric, query, four[part]),
                    Metric::Cosine if 1.0 - similarity > share => T::nearest(1.0 - similarity),
                    Metric::CosineSimilarity if !similarity.is_nan() => T::nearest(similarity),
                    _ => pair::distance(metric, query, four[part]),
                };
            }
        }
        // SAFETY: each task has its own columns of `out`.
        unsafe { out.block(0..1, start..start + len).assign(Matrix::of(&results, [1, len], len)) };
    });
}

/// For each row, its products with `x` and its squares, summed. All have one length, of a vector or more.
#[inline(never)]
fn dots_and_squares<T: Real>(rows: &[&[T]; 4], x: &[T]) -> [[T; 2]; 4] {
    assert!(rows.iter().all(|row| row.len() == x.len()));
    let add = |[dot, squares]: [T::Vector; 2], row: T::Vector, x: T::Vector| [dot + row * x, squares + row * row];
    let mut sums: [_; 4] = from_fn(|part| add([T::Vector::zeroed(); 2], tail(rows[part]), tail(x)));
    let mut cursor = Cursor::new();
    while cursor.bytes < x.len() / T::LANES * 16 {
        // SAFETY: every slice has a whole vector at the cursor.
        let vector = |of: &[T]| unsafe { T::Vector::read(of.as_ptr().byte_add(cursor.bytes).cast()) };
        sums = from_fn(|part| add(sums[part], vector(rows[part]), vector(x)));
        cursor.advance(16);
    }
    from_fn(|part| from_fn(|which| fold_lanes(sums[part][which], |a, b| a + b)))
}
