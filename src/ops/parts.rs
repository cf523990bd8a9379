//! Views of parts of an array: sections, windows and sub-arrays along an axis.

use std::ops::Range;

use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Slice, resolve_axis};

impl NDArray {
    /// The view of `range`, which lies within `axis`.
    pub(crate) fn section(&self, axis: usize, range: Range<usize>) -> Result<NDArray> {
        let mut shape = Dims::from_slice(self.shape());
        shape[axis] = range.len();
        let shift = range.start as i64 * self.strides()[axis] as i64;
        Ok(self.with_layout(self.layout().derive(shape, Dims::from_slice(self.strides()), shift)?))
    }

    /// `count` views of equal length along `axis`.
    pub fn split(&self, count: usize, axis: isize) -> Result<Vec<NDArray>> {
        named("split", || {
            let axis = resolve_axis(axis, self.ndim())?;
            let extent = self.shape()[axis];
            let divides = count > 0 && extent.is_multiple_of(count);
            ensure!(divides, Shape, "axis {axis} of size {extent} does not divide into {count} equal parts");
            let len = extent / count;
            collect(count, &|part| self.section(axis, part * len..(part + 1) * len))
        })
    }

    /// The views before, between and after `bounds` along `axis`, which count as those of a slice do.
    pub fn split_at(&self, bounds: &[isize], axis: isize) -> Result<Vec<NDArray>> {
        named("split", || {
            let axis = resolve_axis(axis, self.ndim())?;
            collect(bounds.len() + 1, &|part| {
                let (start, stop) = (part.checked_sub(1).map(|before| bounds[before]), bounds.get(part).copied());
                self.slice_axis(axis, Slice::Range { start, stop, step: 1 })
            })
        })
    }

    /// The view at each index of `axis`, without that axis.
    pub fn unstack(&self, axis: isize) -> Result<Vec<NDArray>> {
        named("unstack", || {
            let axis = resolve_axis(axis, self.ndim())?;
            collect(self.shape()[axis], &|index| self.slice_axis(axis, Slice::Index(index as isize)))
        })
    }

    fn slice_axis(&self, axis: usize, spec: Slice) -> Result<NDArray> {
        let mut specs = Dims::from_elem(Slice::ALL, axis);
        specs.push(spec);
        self.slice(&specs)
    }

    /// The read-only view of every window of `window` elements along `axes`, or along every axis.
    ///
    /// The axes of a window come last.
    pub fn sliding_window_view(&self, window: &[usize], axes: Option<&[isize]>) -> Result<NDArray> {
        let view = self.view_by("slidingWindowView", |layout| {
            let count = axes.map_or(self.ndim(), <[isize]>::len);
            ensure!(window.len() == count, Shape, "window {window:?} does not have an extent for each of {count} axes");
            let (mut shape, mut strides) = (Dims::from_slice(self.shape()), Dims::from_slice(self.strides()));
            for (place, &len) in window.iter().enumerate() {
                let axis = axes.map_or(Ok(place), |axes| resolve_axis(axes[place], self.ndim()))?;
                ensure!(len <= shape[axis], Shape, "window {window:?} is larger than shape {:?}", self.shape());
                shape[axis] = shape[axis] - len + 1;
                shape.push(len);
                strides.push(strides[axis]);
            }
            layout.derive(shape, strides, 0)
        });
        view.map(NDArray::read_only)
    }
}

fn collect(count: usize, part: &dyn Fn(usize) -> Result<NDArray>) -> Result<Vec<NDArray>> {
    let mut parts = try_with_capacity(count)?;
    for index in 0..count {
        parts.push(part(index)?);
    }
    Ok(parts)
}
