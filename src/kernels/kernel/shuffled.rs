//! A loop over a run whose other operand repeats a few values at a time, as the lengths of points of three do, or the
//! centres of sets of them.
//!
//! Shuffles spread those values from a register, which takes no staging, and no store for each short row.

use bytemuck::cast;

use super::Rows;
use crate::simd::{Vector, swizzle, u8x16, unrolled, written_out};

/// The vectors after which the other operand of a group repeats, but for the last. Rows of one to four fill that many.
pub(crate) const PERIOD: usize = 3;

/// A run in groups of equal size, each of which takes its other operand from one vector.
#[derive(Clone, Copy)]
pub(crate) struct Groups {
    pub(crate) values: *const u8,
    pub(crate) output: *mut u8,
    /// Where the vector of each group starts.
    pub(crate) few: Rows,
    /// Whether that is the first operand.
    pub(crate) few_lead: bool,
    /// The shuffles that give a period from that vector, and then the one for the vector that ends the group.
    pub(crate) tables: [u8x16; PERIOD + 1],
    /// The bytes in a group, which are more than a vector's.
    pub(crate) bytes: usize,
    /// How many groups there are, at least one.
    pub(crate) count: usize,
}

/// Computes `function` of the values and the few, in that order.
///
/// # Safety
/// The groups and their vectors are readable, and the output is writable. Only the values may overlap it, and then
/// they are it.
#[inline(always)]
pub(super) unsafe fn sweep<V: Vector>(groups: &Groups, function: impl Fn(V, V) -> V) {
    let Groups { mut values, mut output, mut few, tables, bytes, mut count, .. } = *groups;
    // SAFETY: the caller's.
    unsafe {
        loop {
            let held = u8x16::read(few.start);
            let others: [V; PERIOD + 1] = unrolled(|n| cast(swizzle(held, tables[n])));
            // The last vector may step back over another, so it is read before the output can replace their elements.
            let (tail, end) = (function(V::read(values.add(bytes - 16)), others[PERIOD]), output.add(bytes - 16));
            let mut from = values;
            'group: loop {
                written_out!(for n in ..PERIOD => {
                    function(V::read(from.add(16 * n)), others[n]).write(output.add(16 * n));
                    if output.add(16 * n + 16) >= end {
                        break 'group;
                    }
                });
                (from, output) = (from.add(16 * PERIOD), output.add(16 * PERIOD));
            }
            tail.write(end);
            (values, output, few.start, count) = (values.add(bytes), end.add(16), few.row(1), count - 1);
            if count == 0 {
                break;
            }
        }
    }
}
