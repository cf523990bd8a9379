//! Reading and writing at indices. Every index is checked before anything is written.

mod mask;
mod positions;
mod selection;

pub use positions::IndexMode;
pub(crate) use positions::{find_outside, whole_numbers};
use selection::Selection;

use super::operand::{Operand, common_dtype};
use crate::array::NDArray;
use crate::error::{Result, ensure, named};
use crate::kernels::indexed::Transfer;
use crate::layout::{Order, resolve_axis};

/// To copy this many elements of a view that no one stride walks costs less than to find one by its flat index.
const COPIES_PER_LOOKUP: usize = 8;
/// The same in bytes, for an element that is taken along an axis.
const COPIED_BYTES_PER_LOOKUP: usize = 16;
/// A copy moves several runs of fewer bytes than this at once, and `take` moves one.
const NARROW_PIXEL: usize = 8;

impl NDArray {
    /// The sub-arrays at `indices` along `axis`, or the elements at `indices` of the flattened array.
    pub fn take(&self, indices: impl Into<Operand>, axis: Option<isize>) -> Result<NDArray> {
        self.take_with(indices, axis, IndexMode::Raise)
    }

    /// As [`take`](Self::take), with a `mode` for indices that are out of range.
    pub fn take_with(&self, indices: impl Into<Operand>, axis: Option<isize>, mode: IndexMode) -> Result<NDArray> {
        let indices: Operand = indices.into();
        named("take", || {
            let indices = indices.into_array()?;
            let flattens = axis.is_none() && self.size() / COPIES_PER_LOOKUP < indices.size();
            let along = axis.and_then(|axis| resolve_axis(axis, self.ndim()).ok());
            let copies = along.is_some_and(|axis| self.repays_copy(axis, indices.size()));
            let array = if flattens { self.along(None)?.0 } else { self.copied_if(copies)? };
            Selection::across(&array, &indices, axis, mode)?.gather()
        })
    }

    /// Whether `count` places along `axis` are much of the array, and its layout would have them taken one by one.
    fn repays_copy(&self, axis: usize, count: usize) -> bool {
        let ((len, step), row) = (self.layout().run(), self.shape()[axis + 1..].iter().product::<usize>());
        let is_slow = match step {
            _ if row == 1 => self.is_scattered() && !self.has_near_pixels(),
            0 => self.is_scattered(),
            1 => len < row && len * self.itemsize() < NARROW_PIXEL,
            _ => true,
        };
        is_slow && self.shape()[axis].div_ceil(COPIED_BYTES_PER_LOOKUP / self.itemsize()) <= count
    }

    /// From each lane along `axis`, the elements at that lane's `indices`, which have as many axes as the array.
    pub fn take_along_axis(&self, indices: impl Into<Operand>, axis: Option<isize>) -> Result<NDArray> {
        let indices: Operand = indices.into();
        named("takeAlongAxis", || Selection::by_lane(self, &indices.into_array()?, axis)?.gather())
    }

    /// Writes `values`, repeated if they are too few, at `indices` of the flattened array, in order.
    pub fn put(&self, indices: impl Into<Operand>, values: impl Into<Operand>, mode: IndexMode) -> Result<()> {
        let (indices, values): (Operand, Operand) = (indices.into(), values.into());
        named("put", || {
            let indices = indices.into_array()?;
            let selection = Selection::across(self, &indices, None, mode)?;
            selection.scatter(Transfer::Store, cycled(&values.to_array(self.dtype())?, indices.shape())?)
        })
    }

    /// Writes `values`, which are broadcast, where [`take_along_axis`](Self::take_along_axis) reads, in order.
    pub fn put_along_axis(
        &self,
        indices: impl Into<Operand>,
        values: impl Into<Operand>,
        axis: Option<isize>,
    ) -> Result<()> {
        let (indices, values): (Operand, Operand) = (indices.into(), values.into());
        named("putAlongAxis", || {
            let selection = Selection::by_lane(self, &indices.into_array()?, axis)?;
            selection.scatter(Transfer::Store, values.to_array(self.dtype())?)
        })
    }

    /// Adds `values`, which are broadcast, to the sub-arrays at `indices` along `axis`, once for each time that an
    /// index occurs. The values are cast to this array's dtype, which has to be `same_kind`.
    pub fn add_at(&self, indices: impl Into<Operand>, values: impl Into<Operand>, axis: isize) -> Result<()> {
        let (indices, mut values): (Operand, Operand) = (indices.into(), values.into());
        named("addAt", || {
            resolve_axis(axis, self.ndim())?;
            values.aim_at(Some(self));
            common_dtype([&self.into(), &values]).check_stores_in(self.dtype())?;
            let selection = Selection::across(self, &indices.into_array()?, Some(axis), IndexMode::Raise)?;
            selection.scatter(Transfer::Add, values.to_array(self.dtype())?)
        })
    }

    /// This array and its `axis`; with no axis, the flattened array and 0. A 0-d array counts as a vector.
    pub(crate) fn along(&self, axis: Option<isize>) -> Result<(NDArray, usize)> {
        let array =
            if axis.is_some() && self.ndim() > 0 { self.clone() } else { self.reshaped(&[self.size()], Order::C)? };
        let axis = resolve_axis(axis.unwrap_or(0), array.ndim())?;
        Ok((array, axis))
    }
}

/// `values` in C order, cut short or repeated so that they broadcast to `shape`.
fn cycled(values: &NDArray, shape: &[usize]) -> Result<NDArray> {
    let (given, wanted) = (values.size(), shape.iter().product::<usize>());
    ensure!(given > 0 || wanted == 0, Shape, "there are no values to write");
    if given == 1 {
        return values.reshaped(&[], Order::C);
    }
    let flat = values.along(None)?.0;
    let enough = if given < wanted { flat.tile(&[wanted.div_ceil(given)])? } else { flat };
    enough.section(0, 0..wanted)?.reshaped(shape, Order::C)
}
