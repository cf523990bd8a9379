//! Reshaping without a copy.

use super::{Dims, Layout, Order, checked_size, contiguous_strides};
use crate::error::{Result, ensure};

impl Layout {
    /// The shape that `extents` asks for, with a −1 among them worked out from the size.
    pub(crate) fn infer_shape(&self, extents: &[isize]) -> Result<Dims<usize>> {
        let unknowns = extents.iter().filter(|&&extent| extent == -1).count();
        ensure!(extents.iter().all(|&extent| extent >= -1), Shape, "shape {extents:?} has a negative extent");
        ensure!(unknowns <= 1, Shape, "shape {extents:?} has more than one -1");
        let mut shape: Dims<usize> = extents.iter().map(|extent| extent.unsigned_abs()).collect();
        let known = checked_size(&shape)?;
        let fits = if unknowns == 1 { known > 0 && self.size.is_multiple_of(known) } else { known == self.size };
        ensure!(fits, Shape, "shape {:?} has {} elements, which do not fill {extents:?}", self.shape(), self.size);
        if let Some(axis) = extents.iter().position(|&extent| extent == -1) {
            shape[axis] = self.size / known;
        }
        Ok(shape)
    }

    /// The same elements, walked in `order`, under a `shape` of the same size, if strides can express that.
    pub(crate) fn reshape(&self, shape: &[usize], order: Order) -> Result<Option<Layout>> {
        checked_size(shape)?;
        let strides =
            if self.size <= 1 { Some(contiguous_strides(shape, order)) } else { self.strides_under(shape, order) };
        let layout = |strides| Layout::new(Dims::from_slice(shape), strides, self.offset as i64, self.capacity, order);
        strides.map(layout).transpose()
    }

    /// Cuts the new axes, fastest first, out of the evenly spaced runs that the old ones form.
    fn strides_under(&self, shape: &[usize], order: Order) -> Option<Dims<isize>> {
        let mut old_axes = order.fastest_first(self.shape.len()).filter(|&axis| self.shape[axis] > 1);
        let mut strides = Dims::from_elem(0, shape.len());
        let (mut left_in_run, mut step) = (1, 1_i64);
        for axis in order.fastest_first(shape.len()) {
            while left_in_run % shape[axis] != 0 {
                let old = old_axes.next()?;
                if left_in_run == 1 {
                    step = self.strides[old] as i64;
                } else if self.strides[old] as i64 != step * left_in_run as i64 {
                    return None;
                }
                left_in_run *= self.shape[old];
            }
            // Only a unit axis can have a step past the limit, and its stride is never used.
            strides[axis] = i32::try_from(step).map_or(0, |step| step.max(-i32::MAX)) as isize;
            left_in_run /= shape[axis];
            step *= shape[axis] as i64;
        }
        Some(strides)
    }
}
