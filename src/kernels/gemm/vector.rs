//! One row folded with each column of a matrix, which is read once and where it lies.

use super::product::{Batch, Finish, Product, Sums};
use super::{Factor, Kernels, Scratch, piece};
use crate::error::Result;
use crate::parallel;

/// The most elements of the row in one pass. Sums start afresh in each, which bounds their rounding error.
const PASS_DEPTH: usize = 1024;
/// About how many bytes of the matrix one task reads.
const TASK_BYTES: usize = 128 * 1024;
/// The most results of one task. They stay in the first-level cache.
const TASK_COLUMNS: usize = 2048;

/// Computes a batch in which `a` is one row, and no matrix is empty.
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>, kernels: &Kernels<T>, finish: Option<Finish<'_, T>>) -> Result<()> {
    let Product { a, b, .. } = batch.first;
    let (depth, n) = (b.rows, b.columns);
    let kernel = if n < 3 || depth < T::LANES { kernels.each_row } else { kernels.rows };
    let work = batch.len() as u64 * ((depth + 8) as u64 * (n + 1) as u64).min(1 << 30);
    let threads = parallel::threads_for(work * size_of::<T>() as u64 * 2);
    let (passes, is_staged) = (depth.div_ceil(PASS_DEPTH), b.row_stride != 1);
    let task_len = TASK_BYTES / if is_staged { 4 } else { 1 } / size_of::<T>();
    let columns = (task_len / depth).clamp(4, TASK_COLUMNS).min(n).next_multiple_of(4);
    let blocks = n.div_ceil(columns);
    let threads = threads.min(batch.len() * blocks);

    let longest_pass = depth.div_ceil(passes);
    let row_len = if a.column_stride == 1 { 0 } else { longest_pass };
    let staged_len = if is_staged { longest_pass * columns } else { 0 };
    let mut scratch = Scratch::<T>::for_threads(threads, columns + row_len + staged_len)?;
    parallel::for_each_with(&mut scratch.parts(threads), batch.len() * blocks, |room, task| {
        let (product, block) = (batch.get(task / blocks), piece(task % blocks, columns, n));
        let (values, room) = room.split_at_mut(columns);
        let (row_room, staged) = room.split_at_mut(row_len);
        let sums = &mut values[..block.len()];
        sums.fill(T::zeroed());
        // Passes are near equal, so that none is shorter than a vector.
        let bound = |pass: usize| (depth as u64 * pass as u64 / passes as u64) as usize;
        for pass in (0..passes).map(|pass| bound(pass)..bound(pass + 1)) {
            let x = product.a.block(0..1, pass.clone()).with_contiguous_rows(row_room).row(0);
            kernel(product.b.block(pass, block.clone()).transposed().with_contiguous_rows(staged), x, sums);
        }
        // SAFETY: each task has its own block of a `c`, and `Batch::new` lets us write those.
        unsafe { product.write(Sums { rows: 0..1, columns: block, stride: columns, values }, finish) };
    });
    Ok(())
}
