//! Borders around an array.

use super::operand::Operand;
use crate::array::NDArray;
use crate::engine::join_short_rows;
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order};

/// What a border holds. The examples pad `1 2 3` by two on the left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Padding {
    /// One value, a pair for before and after, or such a pair for each axis: `0 0 | 1 2 3`.
    Constant(Operand),
    /// The nearest element: `1 1 | 1 2 3`.
    Edge,
    /// The mirror image about the nearest element: `3 2 | 1 2 3`.
    Reflect,
    /// The mirror image about the edge: `2 1 | 1 2 3`.
    Symmetric,
    /// The other end: `2 3 | 1 2 3`.
    Wrap,
}

impl NDArray {
    /// A copy with borders of `widths`: the elements before and after, for each axis or once for all.
    pub fn pad(&self, widths: &[[usize; 2]], padding: &Padding) -> Result<NDArray> {
        named("pad", || {
            let (rank, given) = (self.ndim(), widths.len());
            ensure!(given == rank || given == 1, Shape, "{given} pairs of widths for an array of {rank} axes");
            let widths = |axis: usize| widths[axis % given];
            let padded = |axis| widths(axis).into_iter().fold(self.shape()[axis], usize::saturating_add);
            let result = NDArray::unwritten(&(0..rank).map(padded).collect::<Dims<_>>(), self.dtype(), Order::C)?;
            let constants = match padding {
                Padding::Constant(values) => Some(values.to_array(self.dtype())?.broadcast_to(&[rank, 2])?),
                _ => None,
            };
            if let Some(constants) = &constants
                && rank > 1
                && (0..rank - 1).all(|axis| widths(axis) == [0, 0])
                && let [0, width] = widths(rank - 1)
            {
                // Channels that are added to pixels go in one pass with them.
                let value = constants.section(0, rank - 1..rank)?.section(1, 1..2)?;
                let channels = value.broadcast_to(result.section(rank - 1, 0..width)?.shape())?;
                if join_short_rows(&result, rank - 1, [self, &channels]) {
                    return Ok(result);
                }
            }
            // The part of the result that is whole along the axes before `first`, and has no borders from there on.
            let inside_from = |first: usize| {
                let inside = |axis: usize| widths(axis)[0]..widths(axis)[0] + self.shape()[axis];
                (first..rank).try_fold(result.clone(), |part, axis| part.section(axis, inside(axis)))
            };
            inside_from(0)?.assign(self)?;
            for axis in 0..rank {
                let (mut part, len) = (inside_from(axis + 1)?, self.shape()[axis]);
                for (side, width) in widths(axis).into_iter().enumerate() {
                    if let Some(constants) = &constants {
                        let value = constants.get(&[axis as isize, side as isize])?;
                        part.section(axis, 0..width)?.fill(value)?;
                    } else if width > 0 {
                        ensure!(len > 0, Shape, "axis {axis} is empty, so only a constant can pad it");
                        extend_backwards(&part, axis, width, len, padding)?;
                    }
                    part = part.flip(axis as isize)?;
                }
            }
            Ok(result)
        })
    }
}

/// Fills the first `width` places along `axis` from the `len` that follow them.
fn extend_backwards(part: &NDArray, axis: usize, width: usize, len: usize, padding: &Padding) -> Result<()> {
    let run = |start: usize, count: usize| part.section(axis, start..start + count);
    let (skipped, mirrored) = match padding {
        Padding::Wrap => (0, 0),
        Padding::Symmetric => (0, len),
        Padding::Reflect if len > 1 => (1, len - 1),
        _ => return run(0, width)?.assign(run(width, 1)?),
    };
    let count = mirrored.min(width);
    run(width - count, count)?.assign(run(width + skipped, count)?.flip(axis as isize)?)?;
    // What is there now is a whole period, which doubles until the border is full.
    let (mut left, mut period) = (width - count, len - skipped + mirrored);
    while left > 0 {
        let count = period.min(left);
        left -= count;
        run(left, count)?.assign(run(left + period, count)?)?;
        period = period.saturating_mul(2);
    }
    Ok(())
}
