//! Runs that span several short axes of a copy, and the walk over the blocks that such runs make up.

use super::Extent;
use crate::layout::MAX_RANK;
use crate::simd::covering_starts;

/// Elements that are adjacent on one side of a copy, and their offsets on the other.
pub(super) struct Run<'a> {
    pub(super) len: usize,
    /// These start with 0, and are as many as the run may have.
    pub(super) offsets: &'a mut [isize],
}

/// A copy of elements of `size` bytes, cut into blocks.
pub(super) struct Blocks<'a> {
    size: usize,
    extents: &'a [Extent],
    /// How many places of each extent a block has.
    spans: [usize; MAX_RANK],
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    pub(super) fn new(size: usize, extents: &'a [Extent]) -> Self {
        Self { size, extents, spans: [1; MAX_RANK] }
    }

    /// Has `run` go on along one more axis, `in_source` or else in the target. Returns whether it could.
    #[inline(never)]
    pub(super) fn grow(&mut self, run: &mut Run, in_source: bool) -> bool {
        for (extent, span) in self.extents.iter().zip(&mut self.spans) {
            let Extent { len, target: step, source: stride } = if in_source { extent.reversed() } else { *extent };
            if *span == 1 && step == (run.len * self.size) as isize {
                *span = len.div_ceil(len.div_ceil(run.offsets.len() / run.len));
                for index in run.len..run.len * *span {
                    run.offsets[index] = run.offsets[index - run.len] + stride;
                }
                run.len *= *span;
                return *span > 1;
            }
        }
        false
    }

    /// Calls `block` with the target and the source of each, along the extents from `axis` on. Some may overlap.
    #[inline(never)]
    pub(super) fn visit(&self, axis: usize, target: *mut u8, source: *const u8, block: &dyn Fn(*mut u8, *const u8)) {
        let is_cut = |&axis: &usize| self.spans[axis] != self.extents[axis].len;
        let Some(axis) = (axis..self.extents.len()).find(is_cut) else { return block(target, source) };
        let (outer, is_last) = (self.extents[axis], !(axis + 1..self.extents.len()).any(|inner| is_cut(&inner)));
        for start in covering_starts(outer.len, self.spans[axis]) {
            let moved = outer.in_steps(start, 1);
            let (target, source) = (target.wrapping_offset(moved.target), source.wrapping_offset(moved.source));
            if is_last { block(target, source) } else { self.visit(axis + 1, target, source, block) }
        }
    }
}
