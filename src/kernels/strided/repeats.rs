//! Copies in which an outer axis repeats a block of several short ones, as a broadcast operand does.

use super::{Extent, copy};
use crate::layout::MAX_RANK;

/// Rows of this many bytes are as quick to copy anew.
const LONG_ROW_BYTES: usize = 256;

/// Copies each such block once, and repeats it from there as one run. Returns false, having done nothing, if the
/// target has no dense block that is repeated.
///
/// # Safety
/// As for [`copy`].
#[inline(never)]
pub(super) unsafe fn copy_and_repeat(size: usize, target: *mut u8, source: *const u8, extents: &mut [Extent]) -> bool {
    let (last, mut block) = (extents.len() - 1, size);
    if extents[last].len * size >= LONG_ROW_BYTES {
        return false;
    }
    for axis in (0..=last).rev() {
        let repeats = extents[axis];
        if repeats.target != block as isize {
            break;
        }
        if repeats.source == 0 && repeats.len > 1 && axis + 2 <= last {
            let mut list = [Extent::UNIT; MAX_RANK];
            for (again, outer) in list.iter_mut().zip(&extents[..axis]) {
                *again = Extent { source: outer.target, ..*outer };
            }
            list[axis] = Extent { len: repeats.len - 1, ..repeats };
            list[axis + 1] = Extent { len: block / size, target: size as isize, source: size as isize };
            extents.copy_within(..axis, 1);
            // SAFETY: the caller's. The first blocks and the later ones are distinct.
            unsafe {
                copy(size, target, source, &mut extents[1..]);
                copy(size, target.add(block), target, &mut list[..axis + 2]);
            }
            return true;
        }
        block *= repeats.len;
    }
    false
}
