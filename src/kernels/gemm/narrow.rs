//! The product of a few weights and many short lines, such as pixels, written straight to its place.

use bytemuck::Zeroable;

use super::Factor;
use super::matrix::write;
use super::product::{Batch, BatchAxis, Product};
use crate::kernels::fold::{Group, across, for_length, narrow_columns};
use crate::kernels::kernel::Rows;
use crate::parallel;
use crate::simd::unrolled;

/// How many results a task may have. It has more than the least if tasks are many, as long streams are read faster.
const TASK_COLUMNS: [usize; 2] = [4096, 32 * 1024];
const WANTED_TASKS: usize = 32;
/// Fewer results do not repay a task. They are no fewer than a vector has lanes.
const LEAST_COLUMNS: usize = 12;

type Weigh<T> = unsafe fn(*mut T, Rows, usize, Rows);

pub(super) fn suits<T: Factor>(Product { b, bias, c, .. }: &Product<'_, T>) -> bool {
    let is_one_run = c.rows == 1 && c.column_stride == 1 && c.columns >= LEAST_COLUMNS;
    is_one_run && bias.is_none() && b.row_stride == 1 && kernel::<T>(b.rows).is_some()
}

fn kernel<T: Factor>(depth: usize) -> Option<Weigh<T>> {
    for_length!(depth, weigh::<T>, [2, 3, 4, 5, 6, 7, 8])
}

/// Computes a batch of floats that this path [`suits`].
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>) {
    let (depth, n) = (batch.first.b.rows, batch.first.b.columns);
    let Some(weigh) = kernel::<T>(depth) else { unreachable!("the batch suits") };
    let blocks = n.div_ceil((n / WANTED_TASKS).clamp(TASK_COLUMNS[0], TASK_COLUMNS[1]));
    let threads = parallel::threads_for((batch.len() * n) as u64 * ((depth + 2) * size_of::<T>()) as u64);
    // A small member is not worth a task.
    let (groups, group) = batch.groups(TASK_COLUMNS[0].div_ceil(n));
    parallel::for_each(groups * blocks, threads, |task| {
        let (first, BatchAxis { len, strides: [of_a, of_b, _, of_c] }) = group(task / blocks);
        // Blocks are near equal, so that none is shorter than a vector.
        let [start, end] = [0, 1].map(|next| parallel::part_start(task % blocks + next, n, blocks));
        let (mut weights, mut lines) = (first.a.transposed().rows_from(0), first.b.transposed().rows_from(start));
        let mut results = first.c.at(0, start);
        for _ in 0..len {
            // SAFETY: each task has its own block of some `c`, and `Batch::new` lets us write those.
            unsafe { weigh(results, lines, end - start, weights) };
            weights.start = weights.start.cast::<T>().wrapping_offset(of_a).cast();
            lines.start = lines.start.cast::<T>().wrapping_offset(of_b).cast();
            results = results.wrapping_offset(of_c);
        }
    });
}

/// # Safety
/// There are `DEPTH` weights, and `count` lines of as many elements, no fewer than a vector has lanes. `results` has room
/// for each.
unsafe fn weigh<T: Factor, const DEPTH: usize>(results: *mut T, lines: Rows, count: usize, weights: Rows) {
    // SAFETY: the caller's.
    let weights: [T::Vector; DEPTH] = unrolled(|n| unsafe { *weights.row(n).cast::<T>() }.splat());
    let (mut group, zero) = (Group::new(lines, count, T::LANES), T::Vector::zeroed());
    loop {
        let Group { start, first, .. } = group;
        // SAFETY: the caller's.
        unsafe {
            let columns = narrow_columns::<T::Vector, DEPTH>(start, lines.stride);
            // A sum starts from +0, even if every term is −0.
            write(results.add(first), across(DEPTH, |n| columns[n] * weights[n], |a, b| a + b) + zero);
        }
        if !group.advance() {
            break;
        }
    }
}
