//! The product of one row and a matrix, which reads the matrix once and where it lies.

use std::array::from_fn;

use super::product::{Batch, Finish, Product, Sums};
use super::{Factor, Kernels, Matrix, Scratch, piece};
use crate::error::Result;
use crate::parallel;

/// The most elements of the row in one pass. Sums start afresh in each, which bounds their rounding error.
const PASS_DEPTH: usize = 1024;
/// About how many bytes of the matrix one task reads, when it takes whole columns.
const TASK_BYTES: usize = 128 * 1024;
/// The most results of one task. They stay in the first-level cache.
const TASK_COLUMNS: usize = 2048;

/// How the matrix is walked.
#[derive(Clone, Copy, PartialEq)]
enum Walk {
    /// Columns are folded with the row, four at a time.
    Columns,
    /// Likewise, but too few to go in fours, or too short.
    EachColumn,
    /// Rows are scaled and added up. Only a product can do that.
    Rows,
}

/// Computes a batch in which `a` is one row, and no matrix is empty. Without `finish`, the fold is [`super::Dot`].
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>, kernels: &Kernels<T>, finish: Option<Finish<'_, T>>) -> Result<()> {
    let Product { a, b, .. } = batch.first;
    let (depth, n) = (b.rows, b.columns);
    let walk = match () {
        _ if finish.is_none() && b.column_stride == 1 && b.row_stride != 1 && n >= T::LANES => Walk::Rows,
        _ if finish.is_none() && depth < T::LANES => Walk::Rows,
        _ if n < 3 || depth < T::LANES => Walk::EachColumn,
        _ => Walk::Columns,
    };
    let work = batch.len() as u64 * ((depth + 8) as u64 * (n + 1) as u64).min(1 << 30);
    let threads = parallel::threads_for(work * size_of::<T>() as u64 * 2);
    let passes = depth.div_ceil(PASS_DEPTH);
    let is_staged = if walk == Walk::Rows { b.column_stride != 1 } else { b.row_stride != 1 };
    let columns = match walk {
        Walk::Rows => n.div_ceil(threads.div_ceil(batch.len())).max(64),
        _ if is_staged => TASK_BYTES / 4 / size_of::<T>() / depth,
        _ => TASK_BYTES / size_of::<T>() / depth,
    };
    let columns = columns.clamp(4, TASK_COLUMNS).min(n).next_multiple_of(4);
    let blocks = n.div_ceil(columns);
    let threads = threads.min(batch.len() * blocks);

    let longest_pass = depth.div_ceil(passes) + 4;
    let row_len = if a.column_stride == 1 { 0 } else { longest_pass };
    let extra_len = if is_staged { longest_pass * columns } else { 0 } + columns;
    let mut scratch = Scratch::<T>::for_threads(threads, columns + row_len + extra_len)?;
    parallel::for_each_with(&mut scratch.parts(threads), batch.len() * blocks, |room, task| {
        let (product, block) = (batch.get(task / blocks), piece(task % blocks, columns, n));
        let (values, room) = room.split_at_mut(columns);
        let (pass_sums, room) = room.split_at_mut(columns);
        let (row_room, staged) = room.split_at_mut(row_len);
        let sums = &mut values[..block.len()];
        sums.fill(T::zeroed());
        // Passes are near equal, so that none is shorter than a vector.
        let bound = |pass: usize| (depth as u64 * pass as u64 / passes as u64) as usize;
        for pass in (0..passes).map(|pass| bound(pass)..bound(pass + 1)) {
            let x = product.a.block(0..1, pass.clone()).with_contiguous_rows(row_room).row(0);
            let b = product.b.block(pass.clone(), block.clone());
            match walk {
                Walk::Columns => (kernels.rows)(b.transposed().with_contiguous_rows(staged), x, sums),
                Walk::EachColumn => (kernels.each_row)(b.transposed().with_contiguous_rows(staged), x, sums),
                Walk::Rows if pass.start == 0 => add_scaled_rows(b.with_contiguous_rows(staged), x, sums),
                Walk::Rows => {
                    pass_sums.fill(T::zeroed());
                    add_scaled_rows(b, x, &mut pass_sums[..sums.len()]);
                    sums.iter_mut().zip(&*pass_sums).for_each(|(sum, &more)| *sum = sum.plus(more));
                }
            }
        }
        // SAFETY: each task has its own block of a `c`, and `Batch::new` lets us write those.
        unsafe { product.write(Sums { rows: 0..1, columns: block, stride: columns, values }, finish) };
    });
    Ok(())
}

/// Adds each row of `b` times its element of `x` to `sums`.
#[inline(never)]
fn add_scaled_rows<T: Factor>(b: Matrix<'_, T>, x: &[T], sums: &mut [T]) {
    let (fours, rest) = x.as_chunks::<4>();
    for (group, &x) in fours.iter().enumerate() {
        let [b0, b1, b2, b3] = from_fn(|row| b.row(4 * group + row));
        for ((((sum, &b0), &b1), &b2), &b3) in sums.iter_mut().zip(b0).zip(b1).zip(b2).zip(b3) {
            let (first, second) = (x[0].times(b0).plus(x[1].times(b1)), x[2].times(b2).plus(x[3].times(b3)));
            *sum = sum.plus(first.plus(second));
        }
    }
    for (row, &x) in (4 * fours.len()..).zip(rest) {
        sums.iter_mut().zip(b.row(row)).for_each(|(sum, &b)| *sum = sum.plus(x.times(b)));
    }
}
