//! A layout cut into parts: sub-arrays that fix some axes, and slabs that follow one another in C order.

use super::{AxisSet, Dims, Layout};
use crate::error::Result;

/// The distance from the first position over `axes` to the one that is number `index` in C order.
#[inline(never)]
pub(crate) fn shift_along(shape: &[usize], strides: &[isize], axes: AxisSet, mut index: usize) -> i64 {
    let mut shift = 0;
    for axis in (0..shape.len()).rev().filter(|&axis| axes.contains(axis)) {
        shift += (index % shape[axis]) as i64 * strides[axis] as i64;
        index /= shape[axis];
    }
    shift
}

impl Layout {
    /// The layout that fixes `axes` at their position number `index`, which exists, and may keep them as unit ones.
    pub(crate) fn sub_array(&self, axes: AxisSet, index: usize, keepdims: bool) -> Result<Layout> {
        let kept = (0..self.shape.len()).filter(|&axis| keepdims || !axes.contains(axis));
        let strides = kept.map(|axis| self.strides[axis]).collect();
        let shift = shift_along(&self.shape, &self.strides, axes, index);
        self.derive(axes.reduce_shape(&self.shape, keepdims), strides, shift)
    }

    /// The longest box that starts at element number `first` in C order, follows that order, and has at most
    /// `limit` elements.
    pub(crate) fn slab(&self, first: usize, limit: usize) -> Result<Layout> {
        let mut shape = Dims::from_elem(1, self.shape.len());
        let mut size = 1;
        for (extent, &whole) in shape.iter_mut().zip(&self.shape).rev() {
            *extent = (whole - first / size % whole).min(limit / size);
            size *= *extent;
            if *extent < whole {
                break;
            }
        }
        self.derive(shape, self.strides.clone(), self.locate_flat(first) as i64 - self.offset as i64)
    }
}
