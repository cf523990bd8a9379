//! Products too small to repay packing, alone or in long batches.

use bytemuck::Zeroable;

use super::Factor;
use super::matrix::{read, write};
use super::product::{Batch, BatchAxis, Product};
use crate::parallel;
use crate::simd::Vector;

/// How many products of a batch make one task.
const TASK_LEN: usize = 64;
/// The work of one of the [`steps`], in the units of [`parallel::threads_for`].
pub(super) const STEP_WORK: u64 = 24;

fn is_vectorised<T: Factor>(product: &Product<'_, T>) -> bool {
    let Product { b, bias, c, .. } = product;
    c.columns >= T::LANES
        && (b.column_stride, c.column_stride) == (1, 1)
        && bias.is_none_or(|bias| bias.column_stride == 1)
}

/// How many multiplications, of vectors or of elements, `product` takes here.
pub(super) fn steps<T: Factor>(product: &Product<'_, T>) -> u64 {
    let Product { a, c, .. } = product;
    let per_row = if is_vectorised(product) { c.columns.div_ceil(T::LANES) } else { c.columns };
    (c.rows * per_row) as u64 * a.columns.max(1) as u64
}

pub(super) fn run<T: Factor>(batch: &Batch<'_, T>) {
    let threads = parallel::threads_for(batch.len() as u64 * (steps(&batch.first) + 8) * STEP_WORK);
    let (tasks, group) = batch.groups(TASK_LEN);
    parallel::for_each(tasks, threads, |task| {
        let (first, members) = group(task);
        // SAFETY: each task has its own members, and `Batch::new` lets us write their `c`.
        unsafe { compute(first, members) };
    });
}

/// The batch is the inner loop, as the others are too short to run well.
///
/// # Safety
/// The products along `axis` must be members of a batch, and the caller's to write.
#[inline(never)]
unsafe fn compute<T: Factor>(first: Product<'_, T>, axis: BatchAxis) {
    let n = first.c.columns;
    let is_vectorised = is_vectorised(&first);
    for row in 0..first.c.rows {
        // SAFETY: the caller's. The last vector ends with the row, and may overlap the one before.
        unsafe {
            if is_vectorised {
                let columns = (0..n.div_ceil(T::LANES)).map(|vector| (vector * T::LANES).min(n - T::LANES));
                columns.for_each(|column| along_batch::<T, true>(&first, row, column, &axis));
            } else {
                (0..n).for_each(|column| along_batch::<T, false>(&first, row, column, &axis));
            }
        }
    }
}

/// Computes one element of each `c`, or one vector.
///
/// # Safety
/// As for [`compute`], and that element or vector must exist.
#[inline(never)]
unsafe fn along_batch<T: Factor, const VECTOR: bool>(
    first: &Product<'_, T>,
    row: usize,
    column: usize,
    axis: &BatchAxis,
) {
    let Product { a, b, bias, c } = *first;
    let [a_stride, b_stride, bias_stride, c_stride] = axis.strides;
    // SAFETY, here and below: only elements of these members are read and written.
    let load = |from: *mut T| unsafe { if VECTOR { read(from) } else { (*from).splat() } };
    let store = |to: *mut T, sum: T::Vector| unsafe { if VECTOR { write(to, sum) } else { *to = sum.lane(0) } };
    let (mut of_a, mut of_b, mut to) = (a.at(row, 0), b.at(0, column), c.at(row, column));
    for _ in 0..axis.len {
        let (mut x, mut y, mut sum) = (of_a, of_b, T::Vector::zeroed());
        for _ in (0..a.columns).rev() {
            sum = sum + unsafe { *x }.splat() * load(y);
            (x, y) = (x.wrapping_offset(a.column_stride), y.wrapping_offset(b.row_stride));
        }
        store(to, sum);
        (of_a, of_b, to) =
            (of_a.wrapping_offset(a_stride), of_b.wrapping_offset(b_stride), to.wrapping_offset(c_stride));
    }
    // The loop above has no registers to spare.
    let Some(bias) = bias else { return };
    for member in 0..axis.len as isize {
        let to = c.at(row, column).wrapping_offset(member * c_stride);
        store(to, load(to) + load(bias.at(row, column).wrapping_offset(member * bias_stride)));
    }
}
