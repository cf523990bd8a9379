//! Borders around an array.

use super::operand::Operand;
use crate::array::NDArray;
use crate::engine::{Pieces, join_short_rows};
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order};

/// The most bytes in a row whose borders are written while it is in cache.
const MOST_ROW_BYTES: usize = 16 * 1024;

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
            self.copy_with_borders(&result, &widths, padding, constants.as_ref())?;
            Ok(result)
        })
    }

    /// Fills a new `result`, with `constants` for both sides of each axis if the padding has any.
    fn copy_with_borders(
        &self,
        result: &NDArray,
        widths: &dyn Fn(usize) -> [usize; 2],
        padding: &Padding,
        constants: Option<&NDArray>,
    ) -> Result<()> {
        let rank = self.ndim();
        // Short rows get their borders with their values. The axes that number them then come last, out of turn,
        // which only corners between different constants would show.
        let row_bytes =
            |lead: usize| result.shape()[lead..].iter().fold(self.itemsize(), |bytes, &len| bytes.saturating_mul(len));
        let is_uniform = !matches!(padding, Padding::Constant(values) if values.shape().iter().any(|&len| len > 1));
        let lead = (0..rank).find(|&lead| is_uniform && row_bytes(lead) <= MOST_ROW_BYTES).unwrap_or(0);
        // The part of the result that has borders only along the axes of so many turns.
        let after = |turns: usize| {
            let inside = |axis: usize| widths(axis)[0]..widths(axis)[0] + self.shape()[axis];
            (turns..rank)
                .map(|turn| (lead + turn) % rank)
                .try_fold(result.clone(), |part, axis| part.section(axis, inside(axis)))
        };
        let mut pieces = Pieces::new(&self.shape()[..lead], 2 * rank + 1)?;
        let mut is_gathered = row_bytes(lead) <= MOST_ROW_BYTES && self.has_long_runs();
        let mut copy = |target: NDArray, source: NDArray, is_in_rows: bool| {
            is_gathered &= is_in_rows;
            // SAFETY: each border is a part of the result, and comes from another part or a constant.
            if target.size() == 0
                || is_gathered && unsafe { pieces.add(target.origin(), target.shape(), target.strides(), &source) }
            {
                return Ok(());
            }
            pieces.copy(true);
            target.assign(source)
        };
        copy(after(0)?, self.clone(), true)?;
        for (turn, axis) in (lead..rank).chain(0..lead).enumerate().filter(|&(_, axis)| widths(axis) != [0, 0]) {
            let (mut part, len) = (after(turn + 1)?, self.shape()[axis]);
            let mut copy = |target, source| copy(target, source, axis >= lead);
            for (side, width) in widths(axis).into_iter().enumerate() {
                if let Some(constants) = constants {
                    let value = constants.get(&[axis as isize, side as isize])?;
                    copy(part.section(axis, 0..width)?, Operand::from(value).to_array(self.dtype())?)?;
                } else if width > 0 {
                    ensure!(len > 0, Shape, "axis {axis} is empty, so only a constant can pad it");
                    extend_backwards(&part, axis, width, len, padding, &mut copy)?;
                }
                part = part.flip(axis as isize)?;
            }
        }
        pieces.copy(true);
        Ok(())
    }
}

/// Has `copy` fill the first `width` places along `axis` from the `len` that follow them.
fn extend_backwards(
    part: &NDArray,
    axis: usize,
    width: usize,
    len: usize,
    padding: &Padding,
    copy: &mut dyn FnMut(NDArray, NDArray) -> Result<()>,
) -> Result<()> {
    let run = |start: usize, count: usize| part.section(axis, start..start + count);
    let (skipped, mirrored) = match padding {
        Padding::Wrap => (0, 0),
        Padding::Symmetric => (0, len),
        Padding::Reflect if len > 1 => (1, len - 1),
        _ => return copy(run(0, width)?, run(width, 1)?),
    };
    let count = mirrored.min(width);
    copy(run(width - count, count)?, run(width + skipped, count)?.flip(axis as isize)?)?;
    // What is there now is a whole period, which doubles until the border is full.
    let (mut left, mut period) = (width - count, len - skipped + mirrored);
    while left > 0 {
        let count = period.min(left);
        left -= count;
        copy(run(left, count)?, run(left + period, count)?)?;
        period = period.saturating_mul(2);
    }
    Ok(())
}
