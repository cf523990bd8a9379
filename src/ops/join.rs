//! Several arrays in one.

use std::ops::Range;

use super::operand::{Claim, Operand, common_dtype};
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::DType;
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order, contiguous_strides, resolve_axis};

/// The sizes at which a stack of narrow elements along the last axis repays a second pass, and the room for it is no concern.
const STACKED_AS_PLANES: Range<usize> = 1 << 13..1 << 23;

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
        let (result, mut start) = (NDArray::unwritten(&shape, joined_dtype(parts, dtype)?, Order::C)?, 0);
        for part in parts {
            let strides = match axis {
                Some(_) => Dims::from_slice(result.strides()),
                None => contiguous_strides(part.shape(), Order::C),
            };
            result.place(part, strides, start as i64 * result.strides()[along] as i64)?;
            start += extent(part);
        }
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
        if are_channels && joined.itemsize() <= 2 && STACKED_AS_PLANES.contains(&size) {
            // Each part alone would be written element by element, where a transpose moves whole vectors.
            return Self::stack_operands(parts, 0, dtype)?.moveaxis(&[0], &[-1])?.copy();
        }
        let result = NDArray::unwritten(&shape, joined, Order::C)?;
        let mut strides = Dims::from_slice(result.strides());
        let step = strides.remove(axis) as i64;
        for (index, part) in parts.iter().enumerate() {
            result.place(part, Dims::from_slice(&strides), index as i64 * step)?;
        }
        Ok(result)
    }

    /// Writes `part` to the elements at `strides`, from `shift` on.
    fn place(&self, part: &Operand, strides: Dims<isize>, shift: i64) -> Result<()> {
        self.with_layout(self.layout().derive(Dims::from_slice(part.shape()), strides, shift)?).assign(part.clone())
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
