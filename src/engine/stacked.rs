//! Runs one arithmetic step over many small matrices where they lie, as when each gets a row of its own.
//!
//! A tile for each matrix would cost more than the matrix, and so would staging the rows.

use std::array::from_fn;

use super::map::fair_tile;
use super::plan::{self, Axis, Plan};
use crate::kernels::kernel::{Kernel, Rows, SHORT_ROWS};
use crate::parallel;
use crate::sweep::Sweep;

/// A matrix of this many elements is worth a tile of its own.
pub(super) const LEAST_TILE: usize = 2048;
/// A matrix of fewer elements is not even worth a call, which then takes the same row of many.
const LEAST_CALL: usize = 56;
/// The elements of those, which stay in the first-level cache until their last rows are done.
const BLOCK: usize = 2048;
/// An operand that repeats after at most this many elements is staged once for all tiles.
pub(super) const LONGEST_PERIOD: usize = 8192;

/// Applies `kernel` to the `inputs` among the three operands of `plan`, of which the last is the output.
///
/// Returns false, having done nothing, unless that is the quickest way.
///
/// # Safety
/// The operands have the kernel's width. The output is writable, and an input that overlaps it is it.
#[inline(never)]
pub(super) unsafe fn map_stack(kernel: Kernel, inputs: [usize; 2], plan: &Plan) -> bool {
    let [outer @ .., stack, rows, cols] = &plan.axes[..] else { return false };
    let (size, matrix, operands) = (isize::from(kernel.sizes().1), rows.len * cols.len, [inputs[0], inputs[1], 2]);
    let steps = operands.map(|operand| cols.strides[operand]);
    let needs_staging = |operand: usize| {
        let is_staged_once = plan.axes[0].strides[operand] == 0 && plan::count(&plan.axes[1..]) <= LONGEST_PERIOD;
        !(is_staged_once || cols.strides[operand] == size && rows.follows(cols, operand))
    };
    let suits = [[size; 3], [size, 0, size], [0, size, size]].contains(&steps)
        && cols.len >= SHORT_ROWS.start
        && matrix < LEAST_TILE
        && stack.len * matrix >= LEAST_TILE
        && (0..3).any(needs_staging);
    if !suits {
        return false;
    }
    share_parts(kernel, plan, operands, outer.len(), [stack.len, 1], &|mut starts, _, mut left| {
        while left > 0 {
            let count = if matrix < LEAST_CALL { (BLOCK / matrix).min(left) } else { left };
            let [(calls, across), (len, down)] = if matrix < LEAST_CALL {
                [(rows.len, rows), (count, stack)]
            } else {
                [(count, stack), (rows.len, rows)]
            };
            let sides =
                from_fn(|n| Rows { start: starts[n], stride: down.strides[operands[n]], repeated: steps[n] == 0 });
            // SAFETY: the caller's, and each task has matrices of its own.
            unsafe { kernel.run_stack(sides, operands.map(|operand| across.strides[operand]), [calls, len, cols.len]) };
            (starts, left) = (moved(starts, operands, stack, count), left - count);
        }
    });
    true
}

/// Shares between threads `count` groups of places `together` along axis `along`, at each place of the axes before it.
///
/// `run` gets some groups: where they start in these `operands`, the number of the first, and how many they are.
#[inline(never)]
pub(super) fn share_parts(
    kernel: Kernel,
    plan: &Plan,
    operands: [usize; 3],
    along: usize,
    [count, together]: [usize; 2],
    run: &(dyn Fn([*mut u8; 3], usize, usize) + Sync),
) {
    let (len, cost, outer) = (plan::count(&plan.axes), kernel.cost(), &plan.axes[..along]);
    let threads = parallel::threads_for(len as u64 * cost as u64);
    let per_task = fair_tile(len / threads, cost).div_ceil(together * plan::count(&plan.axes[along + 1..]));
    let parts = parallel::even_count(count.div_ceil(per_task)).min(count);
    let tasks = parts * plan::count(outer);
    let sweep = Sweep::new(tasks, threads, len as u64 * u64::from(kernel.sizes().1));
    parallel::for_each_store(tasks, threads, |claimed| {
        let task = sweep.task(claimed);
        let (mut starts, mut index) = (operands.map(|operand| plan.origins[operand]), task / parts);
        for axis in outer {
            (starts, index) = (moved(starts, operands, axis, index % axis.len), index / axis.len);
        }
        let [first, end] = [0, 1].map(|next| parallel::part_start(task % parts + next, count, parts));
        run(moved(starts, operands, &plan.axes[along], first * together), first, end - first);
    });
}

/// The `starts` of these operands, so many places further along `axis`.
#[inline(never)]
fn moved(starts: [*mut u8; 3], operands: [usize; 3], axis: &Axis, count: usize) -> [*mut u8; 3] {
    from_fn(|n| starts[n].wrapping_offset(axis.strides[operands[n]] * count as isize))
}
