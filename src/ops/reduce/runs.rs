//! How the values of a reduction lie in memory, which decides whether it goes in two stages.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::kernels::fold::MOST_STACKED;
use crate::layout::AxisSet;

/// A smaller array does not repay a second stage.
const LEAST_SIZE: usize = 8192;
/// Runs of this many values are folded well where they lie.
const LONG_RUN: usize = 256;
/// Shorter ones than this are so slow that even a stage of two rows may repay its pass over memory.
const SHORT_RUN: usize = 32;
/// Runs of fewer bytes are quicker to widen than to sum as bytes.
const SHORT_BYTES: usize = 64;

/// The runs into which a kept axis cuts the reduced ones.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    /// The elements from one run to the next, and from one value of a result to the next.
    len: usize,
    step: usize,
    /// The axes to fold first. They go down long columns, and leave little for the slower walk of short runs.
    pub(super) outer: Option<AxisSet>,
}

impl Runs {
    /// The values of `array` are folded as `dtype`.
    pub(super) fn of(array: &NDArray, axes: AxisSet, dtype: DType) -> Option<Self> {
        if array.size() < LEAST_SIZE {
            return None;
        }
        let stride = |axis: usize| if array.shape()[axis] > 1 { array.strides()[axis].unsigned_abs() } else { 0 };
        let least_above = |axes: AxisSet, bound: usize| axes.iter().map(stride).filter(|&stride| stride > bound).min();
        let step = least_above(axes, 0)?;
        let len = least_above(axes.complement(array.ndim()), step)?;
        let outer = axes.filter(|axis| stride(axis) > len);
        let least_rows =
            if len < SHORT_RUN { 2 + usize::from(step > 1 || dtype.itemsize() > array.itemsize()) } else { 4 };
        let is_repaid = len < LONG_RUN && outer.span(array.shape()) >= least_rows;
        Some(Self { len, step, outer: is_repaid.then_some(outer) })
    }

    /// Whether 32-bit sums have a better walk for them than sums of bytes do.
    pub(super) fn are_short_for_bytes(self) -> bool {
        self.len < SHORT_BYTES || (2..SHORT_BYTES).contains(&self.step) && self.len <= MOST_STACKED
    }
}
