//! How the values of a reduction lie in memory, which decides whether it goes in two stages.

use crate::array::NDArray;
use crate::engine::{Program, Value};
use crate::kernels::fold::MOST_STACKED;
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
/// A row of a crop that has this many elements is worth a tile of its own.
const LONG_CROPPED_ROW: usize = 8192;
/// A matrix of such rows is a tile of the first stage, which fewer elements do not repay.
const SMALL_CROP: usize = 2048;
/// The fewest values for each result of that stage.
const LEAST_CROPPED: usize = 4;

/// The runs into which a kept axis cuts the reduced ones.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    /// The elements from one run to the next, and from one value of a result to the next.
    len: usize,
    step: usize,
    /// The reduced axes that lie outside the runs, and their elements, if the runs are slow and there is room.
    outer: Option<(AxisSet, usize)>,
    /// If gaps cut the runs into rows, as in a crop, the axes that give a tile many of those, and the elements of one.
    cropped: Option<(AxisSet, usize)>,
    /// Whether each is one row of adjacent values, which are all those of a result.
    are_rows: bool,
}

impl Runs {
    /// How `x` lies in memory, if it is an array of `shape`. A fused chain is not, and may allocate only its result.
    pub(super) fn of(program: &Program, x: Value, shape: &[usize], axes: AxisSet) -> Option<Self> {
        let array = program.input_of(x).filter(|array| array.size() >= LEAST_SIZE && array.shape() == shape)?;
        let (spacing, kept) = (Spacing(array), axes.complement(shape.len()));
        let step = spacing.least_above(axes, 0)?;
        let (len, row) = (spacing.least_above(kept, step).unwrap_or(usize::MAX), spacing.reach(axes, step));
        let are_rows_dense = spacing.reach(kept, 1) == step;
        let has_room = |first: AxisSet| array.size() / first.span(shape) <= MOST_BETWEEN;

        let gap = spacing.least_above(axes, row).filter(|&gap| gap < len && are_rows_dense && row < LONG_CROPPED_ROW);
        let cropped = gap.and_then(|gap| {
            // A row gives one value. Rows of pixels go down their columns, and give one row.
            let first = axes.filter(|axis| (spacing.of(axis) < gap) == (step == 1));
            let least = if step == 1 && !array.dtype().is_float() { LONG_RUN } else { LEAST_CROPPED };
            let is_large = spacing.reach(axes, gap) / gap > SMALL_CROP / row;
            (is_large && row.min(first.span(shape)) >= least && has_room(first)).then_some((first, row))
        });

        let are_rows = are_rows_dense && step == 1 && row == axes.span(shape);
        let runs = Self { len, step, outer: None, cropped, are_rows };
        let outer = axes.filter(|axis| spacing.of(axis) > len);
        let together = spacing.least_above(outer, 0).unwrap_or(len);
        let are_slow = len < LONG_RUN || runs.have_channels(SHORT_RUN) || together < SMALL_TILE;
        Some(Self { outer: (are_slow && has_room(outer)).then_some((outer, outer.span(shape))), ..runs })
    }

    /// The axes to fold first. They are read where they lie, and leave little for the slower walk of short runs.
    ///
    /// Values that `are_computed` need more rows to repay that, or longer ones.
    pub(super) fn first_axes(self, are_computed: bool) -> Option<AxisSet> {
        if let Some((first, _)) = self.cropped.filter(|&(_, row)| !are_computed || row >= LONG_RUN) {
            return Some(first);
        }
        let least_rows = if self.len < SHORT_RUN || self.step > 1 { 2 + usize::from(are_computed) } else { 4 };
        self.outer.and_then(|(outer, rows)| (rows >= least_rows).then_some(outer))
    }

    /// Whether each is one row of adjacent values, which are all those of a result.
    pub(super) fn are_rows(self) -> bool {
        self.are_rows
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

/// The distances between the elements of an array, whichever way its axes run.
#[derive(Clone, Copy)]
struct Spacing<'a>(&'a NDArray);

impl Spacing<'_> {
    #[inline(never)]
    fn of(self, axis: usize) -> usize {
        if self.0.shape()[axis] > 1 { self.0.strides()[axis].unsigned_abs() } else { 0 }
    }

    #[inline(never)]
    fn least_above(self, axes: AxisSet, bound: usize) -> Option<usize> {
        axes.iter().map(|axis| self.of(axis)).filter(|&stride| stride > bound).min()
    }

    /// Where a walk along `axes` ends that starts with this `stride`, and goes on while they leave no gap.
    #[inline(never)]
    fn reach(self, axes: AxisSet, mut stride: usize) -> usize {
        while let Some(axis) = axes.iter().find(|&axis| self.of(axis) == stride) {
            stride = stride.saturating_mul(self.0.shape()[axis]);
        }
        stride
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
            Runs::of(&program, x, array.shape(), axes).unwrap().first_axes(false)
        };
        assert_eq!(outer(&windows), AxisSet::resolve(&[2], 5).ok());
        assert_eq!(outer(&windows.broadcast_to(&[10_000, 16, 4, 64, 4]).unwrap()), None);
    }
}
