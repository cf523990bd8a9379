//! Tensors along dimensions (TADs), and sub-arrays. All are views.

use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::error::{Result, named};
use crate::layout::{Axes, AxisSet, resolve_place};

impl NDArray {
    /// The view that spans `axes`, listed in any order, and is number `index` in C order over the other axes.
    ///
    /// ```
    /// use ndlane::{DType, NDArray};
    ///
    /// let a = NDArray::arange(0, 12, 1, DType::Int32)?.reshape(&[2, 2, 3])?;
    /// assert_eq!(a.tad(1, [0, 2])?.to_vec::<i32>()?, [3, 4, 5, 9, 10, 11]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn tad(&self, index: isize, axes: impl Into<Axes>) -> Result<NDArray> {
        named("tad", || self.fixing(self.axes_other_than(&axes.into())?, index, false, "TADs"))
    }

    /// How many views span `axes`.
    pub fn tad_count(&self, axes: impl Into<Axes>) -> Result<usize> {
        named("tadCount", || Ok(self.axes_other_than(&axes.into())?.span(self.shape())))
    }

    /// Every view that spans `axes`, in the order of [`tad`](Self::tad).
    pub fn tads(&self, axes: impl Into<Axes>) -> Result<Vec<NDArray>> {
        named("tads", || {
            let fixed = self.axes_other_than(&axes.into())?;
            let count = fixed.span(self.shape());
            let mut views = try_with_capacity(count)?;
            for index in 0..count {
                views.push(self.with_layout(self.layout().sub_array(fixed, index, false)?));
            }
            Ok(views)
        })
    }

    /// The view that fixes `axes` at their position number `index` in C order. `keepdims` leaves them as unit axes.
    pub fn sub_array(&self, index: isize, axes: impl Into<Axes>, keepdims: bool) -> Result<NDArray> {
        named("subArray", || self.fixing(axes.into().resolve(self.ndim())?, index, keepdims, "sub-arrays"))
    }

    fn axes_other_than(&self, axes: &Axes) -> Result<AxisSet> {
        Ok(axes.resolve(self.ndim())?.complement(self.ndim()))
    }

    fn fixing(&self, axes: AxisSet, index: isize, keepdims: bool, things: &str) -> Result<NDArray> {
        let index = resolve_place(index, axes.span(self.shape()), things)?;
        Ok(self.with_layout(self.layout().sub_array(axes, index, keepdims)?))
    }
}
