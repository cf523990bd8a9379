//! Cosines between one row and many. Memory bounds this search, so one pass takes both products and norms.

use bytemuck::Zeroable;

use super::real::Real;
use super::{Metric, gram, pair};
use crate::error::Result;
use crate::kernels::cursor::Cursor;
use crate::kernels::fold::Quarters;
use crate::kernels::gemm::{Matrix, tail};
use crate::parallel;
use crate::simd::{Vector, fold_four, last_bytes, unrolled};
use crate::sweep::Sweep;

/// The most results of one task.
const TASK_ROWS: usize = 1024;
/// About how many bytes of rows one task reads, if they are long.
const TASK_BYTES: usize = 384 * 1024;
/// The fewest rows, and values in each, that repay a pass for each of several queries.
const MANY_ROWS: usize = 1024;
const LONG_ROW: usize = 64;
/// A longer query does not stay in the first-level cache.
const LONGEST_ROW: usize = 4096;
/// The fewest rows that repay a sample of the pairs.
const SAMPLED_ROWS: usize = 4096;
/// The vectors of a row that are summed before the sums are set aside. The more, the sooner a distance cancels.
const STRETCH: usize = 64;

/// Whether each of `queries` is best searched for on its own.
pub(super) fn suits<T: Real>(metric: Metric, queries: Matrix<'_, T>, rows: Matrix<'_, T>) -> Result<bool> {
    let (depth, are_many) = (rows.columns, rows.rows >= MANY_ROWS && rows.columns >= LONG_ROW);
    Ok(match queries.rows {
        _ if rows.rows < 4 || !(2..=LONGEST_ROW).contains(&depth) => false,
        1 => true,
        // Two fill too little of a tile.
        2 => are_many,
        // The sums of a tile are rounded more often, so it would cancel between embeddings that all lean one way.
        _ => {
            are_many
                && rows.rows >= SAMPLED_ROWS
                && metric == Metric::Cosine
                && !gram::pays(queries, rows)
                && !gram::Centring::new(depth, true)?.suits(queries, rows)
        }
    })
}

/// Turns similarities into the results of a cosine `metric`, and a mask of those that can be trusted. A distance that is
/// not above `share` may have cancelled.
#[inline(always)]
pub(super) fn from_similarities<T: Real>(
    metric: Metric,
    share: f64,
) -> impl Fn(T::Vector) -> (T::Vector, T::Vector) + Copy {
    let [share, minus_one, one] = [share, -1.0, 1.0].map(T::constant);
    #[inline(always)]
    move |similarity| {
        let similarity = similarity.maximum(minus_one).minimum(one);
        match metric {
            Metric::Cosine => (one - similarity, share.less(one - similarity)),
            _ => (similarity, !similarity.nan_mask()),
        }
    }
}

/// Sets the one row of `out` to the cosine distance or similarity between `query` and each of `rows`.
///
/// # Safety
/// The elements of `out` must be writable, distinct, and in no other use.
pub(super) unsafe fn cosines<T: Real>(metric: Metric, query: &[T], rows: Matrix<'_, T>, out: Matrix<'_, T>) {
    let query_squares = pair::squared_norm(query);
    let scale = T::constant(if pair::is_safe::<T>(query_squares) { 1.0 / query_squares.sqrt() } else { f64::NAN });
    let [low, high] = T::SAFE_SQUARES.map(T::constant);
    let vectors = query.len() / T::LANES;
    let finish = from_similarities::<T>(metric, gram::share_for(2 * (vectors.min(STRETCH) + vectors / STRETCH)));
    let threads = parallel::threads_for(rows.rows as u64 * (query.len() as u64 + 8) * size_of::<T>() as u64 * 2);
    let tasks = rows.rows.div_ceil((TASK_BYTES / size_of_val(query)).min(TASK_ROWS));
    let sweep = Sweep::new(tasks, threads, rows.rows as u64 * size_of_val(query) as u64);
    parallel::for_each(tasks, threads, |claimed| {
        let task = sweep.task(claimed);
        // Tasks are near equal, so that none has fewer than four rows.
        let [start, end] = [0, 1].map(|next| parallel::part_start(task + next, rows.rows, tasks));
        let (rows, len) = (rows.block(start..end, 0..rows.columns), end - start);
        let [mut results, mut squares] = [[T::zeroed(); TASK_ROWS]; 2];
        dots_and_squares(rows, query, [&mut results, &mut squares]);
        for first in (0..len.div_ceil(T::LANES)).map(|vector| vector * T::LANES) {
            let (results, squares) = (&mut results[first..][..T::LANES], T::Vector::load(&squares[first..]));
            let (cosines, is_exact) = finish(T::Vector::load(results) / T::root(squares) * scale);
            let doubts = !(is_exact & low.less(squares) & squares.less(high));
            (cosines | doubts).store(results);
            if doubts.first_set().is_some() {
                for (row, result) in (first..len).zip(results).filter(|(_, result)| f64::is_nan((**result).into())) {
                    *result = pair::distance(metric, query, rows.row(row));
                }
            }
        }
        // SAFETY: each task has its own columns of `out`.
        unsafe { out.block(0..1, start..end).assign(Matrix::of(&results, [1, len], len)) };
    });
}

/// For each of at least four contiguous rows, sets its products with `x` and its squares, summed.
#[inline(never)]
fn dots_and_squares<T: Real>(rows: Matrix<'_, T>, x: &[T], [dots, squares]: [&mut [T; TASK_ROWS]; 2]) {
    assert!((4..=TASK_ROWS).contains(&rows.rows) && rows.row(0).len() == x.len() && x.len() >= 2);
    let add = |[dot, squares]: [T::Vector; 2], row: T::Vector, x: T::Vector| [dot + row * x, squares + row * row];
    let (bytes, zeros) = (size_of_val(x), [T::Vector::zeroed(); 2]);
    let (mut quarters, origin, fresh) =
        (Quarters::new(rows.rows_from(0), rows.rows), Cursor::new(), last_bytes(bytes % 16));
    loop {
        let four = quarters.rows;
        // SAFETY: each row has as many bytes as `x`, and each list has room for every row.
        unsafe {
            let read = |row: usize, at: usize| T::Vector::read(four.row(row).add(at));
            let totals = if T::LANES == 4 && bytes < 16 {
                // Rows that fill no vector each get a lane instead.
                let column = |col: usize| unrolled::<T, 4>(|row| *four.row(row).cast::<T>().add(col));
                let take = |sums, (col, x): (usize, &T)| add(sums, T::Vector::load(&column(col)), x.splat());
                x.iter().enumerate().fold(zeros, take).map(|sums| [sums; 2])
            } else {
                let mut sums: [_; 4] = unrolled(|row| add(zeros, read(row, bytes - 16) & fresh, tail(x)));
                let (mut cursor, mut totals, whole) = (origin, [zeros; 2], bytes - bytes % 16);
                loop {
                    let end = whole.min(cursor.bytes + 16 * STRETCH);
                    while cursor.bytes < end {
                        let x = T::Vector::read(x.as_ptr().byte_add(cursor.bytes).cast());
                        sums = unrolled(|row| add(sums[row], read(row, cursor.bytes), x));
                        cursor.advance(16);
                    }
                    let folded: [_; 2] = unrolled(|which| fold_four(unrolled(|row| sums[row][which]), |a, b| a + b));
                    (totals, sums) =
                        (unrolled(|which| unrolled(|half| totals[which][half] + folded[which][half])), [zeros; 4]);
                    if end == whole {
                        break totals;
                    }
                }
            };
            quarters.write(dots.as_mut_ptr(), totals[0]);
            quarters.write(squares.as_mut_ptr(), totals[1]);
        }
        if !quarters.advance() {
            break;
        }
    }
}
