//! Runs one arithmetic step over rows of at most a vector, which each meet a value of their own, or many a row.

use super::plan::{Axis, Plan};
use super::stacked::share_parts;
use crate::kernels::kernel::{Groups, Kernel, PERIOD, Rows};
use crate::simd::u8x16;

/// The fewest groups that repay their tables, and a plan for those that are left over.
const LEAST_GROUPS: usize = 16;

/// Applies `kernel` to the `inputs` among the three operands of `plan`, of which the last is the output.
///
/// It does what this is the quickest way for, and takes that out of the plan. Returns whether nothing is left.
///
/// # Safety
/// The operands have the kernel's width. The output is writable, and an input that overlaps it is it.
#[inline(never)]
pub(super) unsafe fn map_shuffled(kernel: Kernel, inputs: [usize; 2], plan: &mut Plan) -> bool {
    let [outer @ .., rows, cols] = &plan.axes[..] else { return false };
    let few_lead = rows.strides[inputs[0]] == 0 || cols.strides[inputs[0]] == 0;
    let [values, few] = if few_lead { [inputs[1], inputs[0]] } else { inputs };
    let size = usize::from(kernel.sizes().1);
    let is_dense = |axis: &Axis, step: usize| [axis.strides[values], axis.strides[2]] == [step as isize; 2];
    let (row, is_column) = (cols.len * size, cols.strides[few] == 0);
    // A group is as many rows as a vector of the column serves, or else a matrix.
    let (along, together, bytes) = match outer.last() {
        _ if is_column && rows.strides[few] == size as isize => (outer.len(), 16 / size, 16 * cols.len),
        Some(stack)
            if cols.strides[few] == size as isize && rows.strides[few] == 0 && is_dense(stack, rows.len * row) =>
        {
            (outer.len() - 1, 1, rows.len * row)
        }
        _ => return false,
    };
    let fits = if is_column { cols.len <= PERIOD + 1 } else { row <= 16 && bytes > 16 };
    let (len, stride) = (plan.axes[along].len, plan.axes[along].strides[few]);
    if !(fits && is_dense(cols, size) && is_dense(rows, row) && stride > 0 && len >= LEAST_GROUPS * together) {
        return false;
    }
    // The vector of a group may not reach past the last of the few.
    let count = if is_column { len / together } else { len - (16 - row).div_ceil(stride as usize) };

    let mut tables = [u8x16::ZERO; PERIOD + 1];
    for (index, lane) in bytemuck::cast_slice_mut::<_, u32>(&mut tables).iter_mut().enumerate() {
        let byte = if index < 4 * PERIOD { 4 * index } else { bytes - 16 + 4 * (index % 4) };
        let place = if is_column { byte / row * size + byte % size } else { byte % row };
        *lane = place as u32 * 0x0101_0101 + 0x0302_0100;
    }
    share_parts(kernel, plan, [values, few, 2], along, [count, together], &|[values, few, output], count| {
        let few = Rows::new(few, together as isize * stride);
        // SAFETY: the caller's, and each task has groups of its own.
        unsafe { kernel.run_groups(&Groups { values, output, few, few_lead, tables, bytes, count }) };
    });

    let (axis, done) = (&mut plan.axes[along], count * together);
    for (origin, stride) in plan.origins.iter_mut().zip(&axis.strides) {
        *origin = origin.wrapping_offset(stride * done as isize);
    }
    axis.len -= done;
    if axis.len == 1 {
        plan.axes.remove(along);
    }
    len == done
}
