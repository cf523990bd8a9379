//! Where values belong in a sorted array.

use super::by_key;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, ensure, named};
use crate::kernels::sort::{Coding, Key, Sorted};
use crate::layout::Order;
use crate::ops::operand::{Operand, common_dtype};

/// Which end of a run of equal elements a search gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// The place of the first.
    #[default]
    Left,
    /// The place after the last.
    Right,
}

impl NDArray {
    /// The `int32` places in this sorted vector at which inserting each of `values` keeps it sorted.
    pub fn searchsorted(&self, values: impl Into<Operand>, side: Side) -> Result<NDArray> {
        let operands = [self.into(), values.into()];
        named("searchsorted", || self.places_of(operands, side))
    }

    fn places_of(&self, operands: [Operand; 2], side: Side) -> Result<NDArray> {
        ensure!(self.ndim() == 1, Shape, "searches an array of one axis, not of shape {:?}", self.shape());
        let (mut dtype, [_, values]) = (common_dtype(&operands), operands);
        // A plain integer that the array cannot hold still has a place in it.
        if let Some(misfit) = values.misfit(dtype)? {
            dtype = dtype.promote(misfit.natural_dtype());
        }
        let (sorted, values) = (self.contiguous_as(dtype, Order::C)?, values.to_array(dtype)?);
        let values = values.contiguous_as(dtype, Order::C)?;
        by_key!(dtype, search(&sorted, &values, side))
    }
}

/// Both arrays are contiguous and of one dtype.
fn search<K: Key>(sorted: &NDArray, values: &NDArray, side: Side) -> Result<NDArray> {
    let sorted = Sorted::<K>::new(Coding::comparing(sorted.dtype(), false), sorted.elements(), values.size())?;
    NDArray::build(values.shape(), DType::Int32, |places| {
        sorted.search(values.elements(), side == Side::Right, places, sorted.threads);
        Ok(())
    })
}
