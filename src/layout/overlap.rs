//! Whether elements coincide, within a layout or between two.

use super::{Dims, Layout};
use crate::buffer::try_filled;
use crate::error::Result;

/// One bit for each position of a span of a buffer.
struct Marks(Vec<u8>);

impl Marks {
    fn new(len: usize) -> Result<Self> {
        try_filled(len.div_ceil(8), 0).map(Self)
    }

    fn has(&self, position: usize) -> bool {
        self.0[position / 8] >> (position % 8) & 1 == 1
    }

    fn add(&mut self, position: usize) {
        self.0[position / 8] |= 1 << (position % 8);
    }
}

impl Layout {
    /// The bytes from the lowest element to the end of the highest.
    #[inline]
    pub(crate) fn byte_span(&self, itemsize: usize) -> std::ops::Range<usize> {
        if self.size == 0 {
            return 0..0;
        }
        let (before, after) = self.reach();
        (self.offset - before as usize) * itemsize..(self.offset + after as usize + 1) * itemsize
    }

    /// The `(stride, extent)` of each axis with several elements, without signs and from the least stride up.
    fn steps(&self) -> Dims<(usize, usize)> {
        let mut steps = Dims::new();
        for (&extent, stride) in self.shape.iter().zip(&self.strides).filter(|(extent, _)| **extent > 1) {
            let step = (stride.unsigned_abs(), extent);
            steps.insert(steps.partition_point(|other| *other < step), step);
        }
        steps
    }

    /// Marks each element, counted from the lowest, in time that depends on the span and not on the size.
    fn marks(&self) -> Result<Marks> {
        let len = self.byte_span(1).len();
        let mut marks = Marks::new(len)?;
        marks.add(0);
        for (stride, extent) in self.steps().into_iter().filter(|&(stride, _)| stride > 0) {
            for phase in 0..stride {
                let mut left = 0;
                for position in (phase..len).step_by(stride) {
                    left = if marks.has(position) { extent } else { left };
                    if left > 0 {
                        marks.add(position);
                        left -= 1;
                    }
                }
            }
        }
        Ok(marks)
    }

    /// Whether two of the elements lie in one place.
    pub(crate) fn overlaps_itself(&self) -> Result<bool> {
        if self.size == 0 {
            return Ok(false);
        }
        let mut covered = 0;
        let nested = self.steps().iter().all(|&(stride, extent)| {
            let clear = stride > covered;
            covered += stride * (extent - 1);
            clear
        });
        if nested || self.size > self.byte_span(1).len() {
            return Ok(!nested);
        }
        let distinct: usize = self.marks()?.0.iter().map(|byte| byte.count_ones() as usize).sum();
        Ok(distinct < self.size)
    }

    /// Whether an element of this layout and one of `other`, in the same buffer, have a byte in common.
    pub(crate) fn shares_bytes(&self, itemsize: usize, other: &Layout, other_itemsize: usize) -> Result<bool> {
        let (own_span, other_span) = (self.byte_span(itemsize), other.byte_span(other_itemsize));
        let common = own_span.start.max(other_span.start)..own_span.end.min(other_span.end);
        if common.is_empty() {
            return Ok(false);
        }
        let (own_marks, other_marks) = (self.marks()?, other.marks()?);
        Ok(common.step_by(itemsize.min(other_itemsize)).any(|byte| {
            own_marks.has((byte - own_span.start) / itemsize)
                && other_marks.has((byte - other_span.start) / other_itemsize)
        }))
    }
}
