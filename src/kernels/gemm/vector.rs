//! One row, or a few, folded with each column of a matrix, which is read once and where it lies.

use super::product::{Batch, Finish, Product, Sums};
use super::{Factor, Kernels, Scratch, piece};
use crate::error::Result;
use crate::parallel;
use crate::sweep::Sweep;

/// The most elements of the row in one pass. Sums start afresh in each, which bounds their rounding error.
const PASS_DEPTH: usize = 1024;
/// About how many bytes of the matrix one task reads.
const TASK_BYTES: usize = 128 * 1024;
/// The most results of one task. They stay in the first-level cache.
const TASK_COLUMNS: usize = 2048;
/// The shortest sums that repay a call of the kernel for each of several rows.
const LEAST_DEPTH: usize = 256;

/// Whether `product` has long sums, and so few that register tiles would be mostly padding.
pub(super) fn beats_tiles<T: Factor>(product: &Product<'_, T>) -> bool {
    let Product { a, c, .. } = product;
    a.columns >= LEAST_DEPTH && T::LANES > 2 && c.rows.max(c.columns) < 7 && c.columns != T::LANES
}

/// Computes a batch in which `a` has few rows, and no matrix is empty.
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>, kernels: &Kernels<T>, finish: Option<Finish<'_, T>>) -> Result<()> {
    let Product { a, b, .. } = batch.first;
    let (m, depth, n) = (a.rows, b.rows, b.columns);
    let kernel = if m == 1 && n < 3 || depth < T::LANES { kernels.each_row } else { kernels.rows };
    let work = batch.len() as u64 * ((depth + 8) as u64 * (n + 1) as u64).min(1 << 30) * m.div_ceil(2) as u64;
    let threads = parallel::threads_for(work * size_of::<T>() as u64 * 3 / 2);
    let (passes, is_staged) = (depth.div_ceil(PASS_DEPTH), b.row_stride != 1);
    let task_len = TASK_BYTES / if is_staged || m > 1 { 4 } else { 1 } / size_of::<T>();
    let columns = (task_len / depth).clamp(if m > 1 { 8 } else { 4 }, TASK_COLUMNS).min(n).next_multiple_of(4);
    let blocks = n.div_ceil(columns);
    let threads = threads.min(batch.len() * blocks);

    let longest_pass = depth.div_ceil(passes);
    let row_len = if a.column_stride == 1 { 0 } else { m * longest_pass };
    let staged_len = if is_staged { longest_pass * columns } else { 0 };
    let mut scratch = Scratch::<T>::for_threads(threads, m * (columns + 3) + row_len + staged_len)?;
    let bytes = batch.len() as u64 * depth as u64 * n as u64 * size_of::<T>() as u64;
    let sweep = Sweep::new(batch.len() * blocks, threads, bytes);
    parallel::for_each_with(&mut scratch.parts(threads), batch.len() * blocks, |room, claimed| {
        let task = sweep.task(claimed);
        let (product, block) = (batch.get(task / blocks), piece(task % blocks, columns, n));
        let (sums, room) = room.split_at_mut(m * (columns + 3));
        let (row_room, staged) = room.split_at_mut(row_len);
        sums.fill(T::zeroed());
        let (values, spare_sums) = sums.split_at_mut(m * columns);
        // The kernel takes columns four at a time. It may waste less on the rest if they change roles with the rows.
        let spare = Some(block.len() % 4).filter(|spare| spare * m.div_ceil(4) < m).unwrap_or(0);
        let grouped = block.len() - spare;
        // Passes are near equal, so that none is shorter than a vector.
        let bound = |pass: usize| parallel::part_start(pass, depth, passes);
        for pass in (0..passes).map(|pass| bound(pass)..bound(pass + 1)) {
            let rows = product.a.block(0..m, pass.clone()).with_contiguous_rows(row_room);
            let lines = product.b.block(pass, block.clone()).transposed().with_contiguous_rows(staged);
            for row in 0..m {
                kernel(
                    lines.block(0..grouped, 0..lines.columns),
                    rows.row(row),
                    &mut values[row * columns..][..grouped],
                );
            }
            for line in 0..spare {
                kernel(rows, lines.row(grouped + line), &mut spare_sums[line * m..][..m]);
            }
        }
        for (index, &sum) in spare_sums[..spare * m].iter().enumerate() {
            values[index % m * columns + grouped + index / m] = sum;
        }
        // SAFETY: each task has its own block of a `c`, and `Batch::new` lets us write those.
        unsafe { product.write(Sums { rows: 0..m, columns: block, stride: columns, values }, finish) };
    });
    Ok(())
}
