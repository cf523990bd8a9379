//! The distinct values of an array.

use super::Side;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, named};
use crate::layout::Order;
use crate::ops::{Elementwise, Operand, Output};

impl NDArray {
    /// The distinct values, rising, with one NaN for all.
    pub fn unique(&self) -> Result<NDArray> {
        named("unique", || {
            if let Some((values, _)) = self.counted()? {
                return Ok(values);
            }
            let mut sorted = self.along(None)?.0.sort_by_keys(0)?;
            if self.dtype().is_float() {
                let numbers = sorted.searchsorted(f64::NAN, Side::Left)?.elements::<i32>()[0] as usize;
                sorted = sorted.section(0, 0..self.size().min(numbers + 1))?;
            }
            sorted.run_bounds()?.section(0, 0..sorted.size())?.extract(&sorted)
        })
    }

    /// The distinct values, rising, and how often each occurs, as `int32`. As in NumPy, each NaN stands alone.
    pub fn unique_counts(&self) -> Result<(NDArray, NDArray)> {
        named("uniqueCounts", || {
            if let Some(counted) = self.counted()? {
                return Ok(counted);
            }
            let sorted = self.along(None)?.0.sort_by_keys(0)?;
            let bounds = sorted.run_bounds()?.flatnonzero()?;
            let counts = bounds.diff(1, 0, Operand::NONE, Operand::NONE)?;
            Ok((sorted.take(bounds.section(0, 0..counts.size())?, None)?, counts))
        })
    }

    /// Whether a run of equal values starts at each place of this vector, and then a true for its end.
    fn run_bounds(&self) -> Result<NDArray> {
        let (len, bounds) = (self.size(), NDArray::ones(&[self.size() + 1], DType::Bool, Order::C)?);
        if len > 1 {
            let neighbours = [self.section(0, 1..len)?.into(), self.section(0, 0..len - 1)?.into()];
            Elementwise::NotEqual.apply(&neighbours, Output::NEW.out(&bounds.section(0, 1..len)?))?;
        }
        Ok(bounds)
    }
}
