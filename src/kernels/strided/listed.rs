//! Copies whose inner axes are too short for any loop of their own. A list says where each element of a block is from.

use super::Extent;
use super::run::{Blocks, Run};
use super::stacks::SMALL_MATRIX;
use crate::dtype::with_width;
use crate::simd::{covering_starts, written_out};

/// The most elements in a block, the fewest that repay its call, and the fewest blocks that repay the list.
const MOST: usize = 256;
const LEAST: usize = 24;
const LEAST_BLOCKS: usize = 4;
/// The elements in a round of the loop.
const ROUND: usize = 8;
/// A stack of matrices with fewer elements costs more to set up than to move.
const SMALL_STACK: usize = 256;
/// Rows of this many elements are worth a loop.
const LONG_ROW: usize = 16;
/// So are this many small matrices.
const LONG_STACK: usize = 48;

/// Whether the last three `extents` have a loop that is quicker than a list.
#[inline(always)]
fn have_own_loop(size: usize, extents: &[Extent]) -> bool {
    let [.., stack, rows, cols] = extents else { return true };
    let (row_bytes, is_transposed) = (cols.len * size, rows.source.unsigned_abs() == size);
    let is_dense = rows.target == row_bytes as isize;
    let fills_vectors = rows.len * size >= 16 || stack.target == rows.len as isize * rows.target;
    let has_vectors = is_transposed && (row_bytes >= 16 || is_dense && fills_vectors);
    let are_runs = cols.source.unsigned_abs() <= size;
    let is_small = extents.len() > 3 && stack.len * rows.len * cols.len < SMALL_STACK;
    let has_batches = rows.len * cols.len <= SMALL_MATRIX && stack.len >= LONG_STACK;
    cols.len >= LONG_ROW || has_batches || (are_runs || has_vectors) && !is_small
}

/// Does the copy, if that is the quickest way.
///
/// # Safety
/// As for [`super::copy`].
#[inline(never)]
pub(super) unsafe fn copy_listed(size: usize, target: *mut u8, source: *const u8, extents: &[Extent]) -> bool {
    let most = MOST.min(extents.iter().map(|extent| extent.len).product::<usize>() / LEAST_BLOCKS);
    if most < LEAST || have_own_loop(size, extents) {
        return false;
    }
    let (mut blocks, mut run) = (Blocks::new(size, extents), Run { len: 1, offsets: &mut [0; MOST][..most] });
    while blocks.grow(&mut run, false) {}
    if run.len >= LEAST {
        let gather = with_width!(size, T => gather::<T> as unsafe fn(_, _, &_));
        // SAFETY: the caller's.
        blocks.visit(0, target, source, &|target, source| unsafe { gather(target, source, &run.offsets[..run.len]) });
    }
    run.len >= LEAST
}

unsafe fn gather<T: Copy>(target: *mut u8, source: *const u8, offsets: &[isize]) {
    for first in covering_starts(offsets.len(), ROUND) {
        // SAFETY: the caller's.
        unsafe {
            let (target, offsets) = (target.cast::<T>().add(first), offsets.as_ptr().add(first));
            written_out!(for n in ..ROUND => { *target.add(n) = *source.offset(*offsets.add(n)).cast() });
        }
    }
}
