//! How the values of a reduction lie in memory, which decides whether it goes in two stages.

use crate::engine::{Program, Value};
use crate::kernels::fold::{MOST_STACKED, SHORT_BYTE_ROW};
use crate::layout::AxisSet;

/// A smaller array does not repay a second stage.
const LEAST_SIZE: usize = 8192;
/// The most results of a first stage, so that a large array, or a view that repeats a small one, needs little more room.
const MOST_BETWEEN: usize = 1 << 22;
/// Runs of this many values are folded well where they lie, unless they have a few channels.
const LONG_RUN: usize = 256;
/// Shorter ones than this are so slow that even a stage of two rows may repay its pass over memory.
const SHORT_RUN: usize = 32;
/// A tile has one run of each result, so where those have fewer values together, it costs more than they do.
const SMALL_TILE: usize = 8192;
/// Runs of fewer bytes are quicker to widen than to sum as bytes.
const SHORT_BYTES: usize = 64;

/// The runs into which a kept axis cuts the reduced ones.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    /// The elements from one run to the next, and from one value of a result to the next.
    len: usize,
    step: usize,
    /// The reduced axes that lie outside the runs, and their elements, if the runs are slow and there is room.
    outer: Option<(AxisSet, usize)>,
    /// Whether each has all the values of a result, and follows the one before it.
    are_rows: bool,
}

impl Runs {
    /// How `x` lies in memory, if it is an array of `shape`. A fused chain is not, and may allocate only its result.
    pub(super) fn of(program: &Program, x: Value, shape: &[usize], axes: AxisSet) -> Option<Self> {
        let array = program.input_of(x).filter(|array| array.size() >= LEAST_SIZE && array.shape() == shape)?;
        let stride = |axis: usize| if shape[axis] > 1 { array.strides()[axis].unsigned_abs() } else { 0 };
        let least_above = |axes: AxisSet, bound: usize| axes.iter().map(stride).filter(|&stride| stride > bound).min();
        let step = least_above(axes, 0)?;
        let len = least_above(axes.complement(shape.len()), step)?;
        let outer = axes.filter(|axis| stride(axis) > len);
        let are_rows = array.is_c_contiguous() && step == 1 && len == axes.span(shape);
        let (runs, rows) = (Self { len, step, outer: None, are_rows }, outer.span(shape));
        let together = least_above(outer, 0).unwrap_or(len);
        let are_slow = len < LONG_RUN || runs.have_channels(SHORT_RUN) || together < SMALL_TILE;
        Some(Self { outer: (are_slow && array.size() / rows <= MOST_BETWEEN).then_some((outer, rows)), ..runs })
    }

    /// The axes to fold first. They go down long columns, and leave little for the slower walk of short runs.
    ///
    /// Values that `are_computed` need more rows to repay that.
    pub(super) fn outer(self, are_computed: bool) -> Option<AxisSet> {
        let least_rows = if self.len < SHORT_RUN || self.step > 1 { 2 + usize::from(are_computed) } else { 4 };
        self.outer.and_then(|(outer, rows)| (rows >= least_rows).then_some(outer))
    }

    /// Whether they are the rows of an array in C order, and short ones if its elements are bytes.
    pub(super) fn are_short_rows(self) -> bool {
        self.are_rows && self.len < SHORT_BYTE_ROW
    }

    /// Whether 32-bit sums have a better walk for them than sums of bytes do.
    pub(super) fn are_short_for_bytes(self) -> bool {
        self.len < SHORT_BYTES || self.have_channels(SHORT_BYTES)
    }

    /// Whether each is a small matrix, of fewer columns than `bound`.
    fn have_channels(self, bound: usize) -> bool {
        (2..bound).contains(&self.step) && self.len <= MOST_STACKED
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::NDArray;
    use crate::dtype::DType;
    use crate::layout::Order;
    use crate::testing::test;

    #[test]
    fn a_first_stage_is_left_out_where_its_results_would_take_much_room() {
        let windows = NDArray::zeros(&[1, 16, 4, 64, 4], DType::Float32, Order::C).unwrap();
        let axes = AxisSet::resolve(&[0, 2, 4], 5).unwrap();
        let outer = |array: &NDArray| {
            let mut program = Program::default();
            let x = program.input(array.clone());
            Runs::of(&program, x, array.shape(), axes).unwrap().outer(false)
        };
        assert_eq!(outer(&windows), AxisSet::resolve(&[2], 5).ok());
        assert_eq!(outer(&windows.broadcast_to(&[10_000, 16, 4, 64, 4]).unwrap()), None);
    }
}
