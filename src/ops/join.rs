//! Several arrays in one.

use std::ops::Range;

use super::operand::{Claim, Operand, common_dtype};
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::DType;
use crate::engine::join_short_rows;
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order, contiguous_strides, resolve_axis};
use crate::parallel::part_start;

/// The sizes at which a stack of narrow elements or of many parts along the last axis repays a second pass, and the room
/// for it is no concern.
const STACKED_AS_PLANES: Range<usize> = 1 << 13..1 << 23;
const MANY_PARTS: usize = 8;
/// A part that has fewer bytes in each row of the result shares most of its cache lines with its neighbours.
const SHARED_BYTES: usize = 128;
/// The bytes of such lines that stay in cache until the next part comes.
const BLOCK_BYTES: u64 = 1 << 21;

impl NDArray {
    /// `arrays` end to end along `axis`, in the dtype that they promote to. Their other axes have to match.
    pub fn concatenate(arrays: &[NDArray], axis: isize) -> Result<NDArray> {
        named("concatenate", || Self::concatenate_operands(&operands(arrays)?, Some(axis), None))
    }

    /// `arrays`, which have one shape, along a new `axis`.
    pub fn stack(arrays: &[NDArray], axis: isize) -> Result<NDArray> {
        named("stack", || Self::stack_operands(&operands(arrays)?, axis, None))
    }

    /// With no `axis`, each part is flattened first.
    pub(crate) fn concatenate_operands(
        parts: &[Operand],
        axis: Option<isize>,
        dtype: Option<DType>,
    ) -> Result<NDArray> {
        ensure!(!parts.is_empty(), Argument, "needs at least one array");
        let first = parts[0].shape();
        let (mut shape, axis) = match axis {
            Some(axis) => (Dims::from_slice(first), Some(resolve_axis(axis, first.len())?)),
            None => (Dims::from_elem(0, 1), None),
        };
        let along = axis.unwrap_or(0);
        let extent = |part: &Operand| axis.map_or_else(|| part.shape().iter().product(), |axis| part.shape()[axis]);
        shape[along] = 0;
        for part in parts {
            let own = part.shape();
            let matches =
                own.len() == first.len() && (0..own.len()).all(|axis| axis == along || own[axis] == first[axis]);
            ensure!(matches || axis.is_none(), Shape, "shapes {first:?} and {own:?} differ off axis {along}");
            shape[along] = shape[along].saturating_add(extent(part));
        }
        let result = NDArray::unwritten(&shape, joined_dtype(parts, dtype)?, Order::C)?;
        result.place_each(parts, along, &|part| {
            let strides = match axis {
                Some(_) => Dims::from_slice(result.strides()),
                None => contiguous_strides(part.shape(), Order::C),
            };
            (strides, extent(part))
        })?;
        Ok(result)
    }

    pub(crate) fn stack_operands(parts: &[Operand], axis: isize, dtype: Option<DType>) -> Result<NDArray> {
        ensure!(!parts.is_empty(), Argument, "needs at least one array");
        let first = parts[0].shape();
        for part in parts {
            ensure!(part.shape() == first, Shape, "shapes {first:?} and {:?} differ", part.shape());
        }
        let (axis, mut shape) = (resolve_axis(axis, first.len() + 1)?, Dims::from_slice(first));
        shape.insert(axis, parts.len());
        let joined = joined_dtype(parts, dtype)?;
        let size = shape.iter().fold(1, |size: usize, &extent| size.saturating_mul(extent));
        let are_channels = axis > 0 && axis == first.len() && parts.len() > 1;
        if are_channels && (joined.itemsize() <= 2 || parts.len() >= MANY_PARTS) && STACKED_AS_PLANES.contains(&size) {
            // Each part alone would be written element by element, where a transpose moves whole vectors.
            return Self::stack_operands(parts, 0, dtype)?.moveaxis(&[0], &[-1])?.copy();
        }
        let result = NDArray::unwritten(&shape, joined, Order::C)?;
        let mut strides = Dims::from_slice(result.strides());
        strides.remove(axis);
        result.place_each(parts, axis, &|_| (Dims::from_slice(&strides), 1))?;
        Ok(result)
    }

    /// Writes the parts one after another along `axis`. `room` gives the strides of each here, and its extent.
    fn place_each(
        &self,
        parts: &[Operand],
        axis: usize,
        room: &dyn Fn(&Operand) -> (Dims<isize>, usize),
    ) -> Result<()> {
        if let [left, right] = parts
            && let Some((left, right)) = left.as_typed().zip(right.as_typed())
            && join_short_rows(self, axis, [left, right])
        {
            return Ok(());
        }
        let (cut, blocks) = self.blocks_for(parts, axis).unwrap_or((0, 1));
        for block in 0..blocks {
            let mut start = 0;
            for part in parts {
                let ((strides, extent), shift) = (room(part), start as i64 * self.strides()[axis] as i64);
                let target = self.with_layout(self.layout().derive(Dims::from_slice(part.shape()), strides, shift)?);
                if let Some(array) = part.as_typed().filter(|_| blocks > 1) {
                    let [first, end] = [block, block + 1].map(|block| part_start(block, self.shape()[cut], blocks));
                    target.section(cut, first..end)?.assign(array.section(cut, first..end)?)?;
                } else {
                    target.assign(part.clone())?;
                }
                start += extent;
            }
        }
        Ok(())
    }

    /// Parts that share cache lines are written a block at a time. This gives the axis to cut, and how many blocks.
    fn blocks_for(&self, parts: &[Operand], axis: usize) -> Option<(usize, usize)> {
        let row_bytes = self.strides()[axis.checked_sub(1)?].unsigned_abs() * self.itemsize();
        let rows = self.nbytes().checked_div(row_bytes as u64)?;
        let blocks = (rows * row_bytes.min(SHARED_BYTES) as u64 / BLOCK_BYTES) as usize;
        let share_lines = row_bytes / parts.len() < SHARED_BYTES && parts.iter().all(|part| part.as_typed().is_some());
        Some(((0..axis).find(|&cut| self.shape()[cut] >= blocks)?, blocks)).filter(|_| share_lines && blocks > 1)
    }
}

/// The dtype that was `asked` for, to which each part has to cast within its kind, or else the common one.
fn joined_dtype(parts: &[Operand], asked: Option<DType>) -> Result<DType> {
    let Some(dtype) = asked else { return Ok(common_dtype(parts)) };
    for claim in parts.iter().filter_map(Operand::claim) {
        let own = if claim.weak_kind.is_some() {
            Claim::settle(&mut [Claim::typed(dtype), claim].into_iter())
        } else {
            claim.dtype
        };
        ensure!(own.casts_within_kind_to(dtype), DType, "cannot cast {own} to {dtype} (same_kind)");
    }
    Ok(dtype)
}

pub(super) fn operands(arrays: &[NDArray]) -> Result<Vec<Operand>> {
    let mut operands = try_with_capacity(arrays.len())?;
    operands.extend(arrays.iter().map(Operand::from));
    Ok(operands)
}
