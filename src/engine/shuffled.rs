//! Runs one arithmetic step over rows of a few values, where each row meets a value of its own, or each matrix a row.

use super::plan::{Axis, Plan};
use super::stacked::{LONGEST_PERIOD, share_parts};
use crate::kernels::kernel::{Groups, Kernel, PERIOD, Rows};
use crate::kernels::strided::copy_bytes;
use crate::simd::u8x16;

/// The fewest groups that repay their tables, and are enough for threads to share evenly.
const LEAST_GROUPS: usize = 16;

/// Applies `kernel` to the `inputs` among the three operands of `plan`, of which the last is the output.
///
/// Returns false, having done nothing, unless that is the quickest way.
///
/// # Safety
/// The operands have the kernel's width. The output is writable, and an input that overlaps it is it.
#[inline(never)]
pub(super) unsafe fn map_shuffled(kernel: Kernel, inputs: [usize; 2], plan: &Plan) -> bool {
    let [outer @ .., rows, cols] = &plan.axes[..] else { return false };
    let few_lead = rows.strides[inputs[0]] == 0 || cols.strides[inputs[0]] == 0;
    let [values, few] = if few_lead { [inputs[1], inputs[0]] } else { inputs };
    let size = usize::from(kernel.sizes().1);
    let is_dense = |axis: &Axis, step: usize| [axis.strides[values], axis.strides[2]] == [step as isize; 2];
    let (row, steps) = (cols.len * size, [rows.strides[few], cols.strides[few]]);
    let is_column = steps == [size as isize, 0];
    // A group is as many rows as a vector of the column serves, or else a matrix.
    let (along, together, bytes) = match outer.last() {
        _ if is_column && cols.len <= PERIOD + 1 => (outer.len(), 16 / size, 16 * cols.len),
        Some(stack) if steps == [0, size as isize] && row <= 16 && is_dense(stack, rows.len * row) => {
            (outer.len() - 1, 1, rows.len * row)
        }
        _ => return false,
    };
    let (len, stride) = (plan.axes[along].len, plan.axes[along].strides[few]);
    let count = len.div_ceil(together);
    // Short runs would make small tasks, and where the few repeat from run to run they are staged only once.
    let is_long = count >= LEAST_GROUPS && (along == 0 || count * bytes > LONGEST_PERIOD * size);
    if !(is_long && bytes > 16 && stride > 0 && is_dense(cols, size) && is_dense(rows, row)) {
        return false;
    }

    let mut tables = [u8x16::ZERO; PERIOD + 1];
    for (index, word) in bytemuck::cast_slice_mut::<_, u32>(&mut tables).iter_mut().enumerate() {
        let byte = if index < 4 * PERIOD { 4 * index } else { bytes - 16 + 4 * (index % 4) };
        let place = if is_column { byte / row * size + byte % size } else { byte % row };
        *word = place as u32 * 0x0101_0101 + 0x0302_0100;
    }
    // The vectors of any later groups would reach past the last of the few, so those groups work on copies.
    let in_place = if is_column { len / together } else { len - (16 - row).div_ceil(stride as usize) };
    share_parts(kernel, plan, [values, few, 2], along, [count, together], &|[values, few, output], first, count| {
        let (few, done) = (Rows::new(few, together as isize * stride), in_place.saturating_sub(first).min(count));
        let groups = Groups { values, output, few, few_lead, tables, bytes, count: done };
        // SAFETY: the caller's, and each task has groups of its own.
        unsafe {
            if done > 0 {
                kernel.run_groups(&groups);
            }
            for group in done..count {
                let (values, output) = (values.add(group * bytes), output.add(group * bytes));
                let mut room = [u8x16::ZERO; PERIOD + 2];
                let held = room.as_mut_ptr().cast::<u8>();
                let last = Groups { values, output, few: Rows::new(held, 0), count: 1, ..groups };
                if is_column {
                    let (copy, rows) = (held.add(16), len % together);
                    copy_bytes(held, few.row(group), rows * size);
                    copy_bytes(copy, values, rows * row);
                    kernel.run_groups(&Groups { values: copy, output: copy, ..last });
                    copy_bytes(output, copy, rows * row);
                } else {
                    copy_bytes(held, few.row(group), row);
                    kernel.run_groups(&last);
                }
            }
        }
    });
    true
}
