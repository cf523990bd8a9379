//! Several arrays in one.

use std::ops::Range;

use super::operand::{Claim, Operand, common_dtype};
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::DType;
use crate::engine::{Pieces, join_short_rows};
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order, contiguous_strides, resolve_axis};

/// A part that has fewer bytes in each row of the result shares most of its cache lines with its neighbours.
const SHARED_BYTES: u64 = 128;
/// Threads share a part that has more, unless there are enough such parts to go round.
const MOST_PIECE_BYTES: u64 = 64 * 1024;
/// The sizes at which narrow channels, or many parts, repay a contiguous copy of each that is strided, and the room for
/// those is no concern.
const MADE_RUNS: Range<usize> = 1 << 13..1 << 23;
const MANY_PARTS: usize = 8;
/// Bounds the memory that the plan takes.
const PARTS_AT_ONCE: usize = 1024;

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
        let result = NDArray::unwritten(&shape, joined_dtype(parts, dtype)?, Order::C)?;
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
        if self.size() == 0 {
            return Ok(());
        }
        // Parts that are flattened have no rows in common, and then `axis` is the first.
        let (rows, mut start) = (&self.shape()[..axis], 0);
        let height = rows.iter().product::<usize>();
        let are_channels = self.size() == parts.len() * height;
        // Two planes are transposed more quickly than they are shuffled.
        if let [left, right] = parts
            && let Some((left, right)) = left.as_typed().zip(right.as_typed())
            && !(are_channels && left.is_c_contiguous() && right.is_c_contiguous())
            && join_short_rows(self, axis, [left, right])
        {
            return Ok(());
        }
        let repays_copies = parts.len() >= MANY_PARTS || are_channels && self.itemsize() <= 2;
        // A plane without one stride, and narrow elements that are not adjacent, would be stored one at a time.
        let is_slow = |part: &NDArray| {
            let (len, step) = part.layout().run();
            are_channels && len < part.size() || self.itemsize() <= 2 && !matches!(step, 0 | 1)
        };
        let mut pieces = Pieces::new(rows, parts.len().min(PARTS_AT_ONCE))?;
        for part in parts {
            let ((strides, extent), shift) = (room(part), start as isize * self.strides()[axis]);
            let (shape, target) = (part.shape(), self.origin().wrapping_offset(shift * self.itemsize() as isize));
            let bytes = (shape.iter().product::<usize>() / height * self.itemsize()) as u64;
            let is_plain = |part: &NDArray| part.dtype() == self.dtype() && part.has_long_runs();
            let is_piece = bytes < SHARED_BYTES
                || bytes < MOST_PIECE_BYTES.max(self.nbytes() / 16) && part.as_typed().is_some_and(is_plain);
            let mut source = is_piece.then(|| part.to_array(self.dtype())).transpose()?;
            let makes_runs = repays_copies || source.as_ref().is_some_and(is_slow);
            if makes_runs && bytes < SHARED_BYTES && MADE_RUNS.contains(&self.size()) {
                source = source.map(|source| source.contiguous_as(self.dtype(), Order::C)).transpose()?;
            }
            // SAFETY: the parts add up to this array, which is new.
            if !source.is_some_and(|source| unsafe { pieces.add(target, shape, &strides, &source) }) {
                let layout = self.layout().derive(Dims::from_slice(shape), strides, shift as i64)?;
                self.with_layout(layout).assign(part.clone())?;
            }
            if pieces.is_full() {
                pieces.copy(false);
            }
            start += extent;
        }
        pieces.copy(false);
        Ok(())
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
