//! Diagonals and triangles. Diagonal `k` lies above the main one when `k` is positive.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::Program;
use crate::error::{Result, ensure, fault, named};
use crate::layout::{Dims, Order, checked_size, resolve_axis};
use crate::ops::destination::store;

impl NDArray {
    /// A matrix with ones on diagonal `k` and zeros elsewhere.
    pub fn eye(rows: usize, cols: usize, k: isize, dtype: DType, order: Order) -> Result<NDArray> {
        named("eye", || {
            let matrix = NDArray::zeros(&[rows, cols], dtype, order)?;
            matrix.diagonal(k, 0, 1)?.fill(1).map(|()| matrix)
        })
    }

    /// The view of diagonal `offset` of the matrices that `axis1` and `axis2` span, as the last axis.
    pub fn diagonal(&self, offset: isize, axis1: isize, axis2: isize) -> Result<NDArray> {
        self.view_by("diagonal", |layout| {
            self.check_has_rows()?;
            let rank = self.ndim();
            let (down, across) = (resolve_axis(axis1, rank)?, resolve_axis(axis2, rank)?);
            ensure!(down != across, Argument, "axis1 and axis2 are both axis {down}");
            let (shifted, other) = if offset < 0 { (down, across) } else { (across, down) };
            let (extents, steps) = (self.shape(), self.strides());
            let skipped = offset.unsigned_abs().min(extents[shifted]);
            let len = (extents[shifted] - skipped).min(extents[other]);
            let batch = (0..rank).filter(|&axis| axis != down && axis != across);
            let (mut shape, mut strides): (Dims<_>, Dims<_>) = batch.map(|axis| (extents[axis], steps[axis])).unzip();
            shape.push(len);
            strides.push(if len > 1 && self.size() > 0 { steps[down] + steps[across] } else { 1 });
            layout.derive(shape, strides, skipped as i64 * steps[shifted] as i64)
        })
    }

    /// A copy of diagonal `k` of a matrix, or the square matrix that has a vector there.
    pub fn diag(&self, k: isize) -> Result<NDArray> {
        named("diag", || match *self.shape() {
            [len] => {
                let side = len.saturating_add(k.unsigned_abs());
                let matrix = NDArray::zeros(&[side, side], self.dtype(), Order::C)?;
                matrix.diagonal(k, 0, 1)?.assign(self).map(|()| matrix)
            }
            [_, _] => self.diagonal(k, 0, 1)?.copy(),
            _ => Err(fault!(Shape, "needs a vector or a matrix, but the shape is {:?}", self.shape())),
        })
    }

    /// A copy with zeros below diagonal `k` of the last two axes. A vector stands for each row of a square.
    pub fn triu(&self, k: isize) -> Result<NDArray> {
        named("triu", || self.triangle(k as i64, true))
    }

    /// A copy with zeros above diagonal `k` of the last two axes. A vector stands for each row of a square.
    pub fn tril(&self, k: isize) -> Result<NDArray> {
        named("tril", || self.triangle((k as i64).saturating_add(1), false))
    }

    fn triangle(&self, first_upper: i64, keeps_upper: bool) -> Result<NDArray> {
        ensure!(self.ndim() > 0, Shape, "needs at least 1 axis, but the shape is []");
        let mut shape = Dims::from_slice(self.shape());
        if let [len] = shape[..] {
            shape.push(len);
        }
        if checked_size(&shape)? == 0 {
            return NDArray::unwritten(&shape, self.dtype(), Order::C);
        }
        let mut program = Program::default();
        let is_upper = program.input(upper_mask(&shape, first_upper)?);
        let (kept, zero) = (program.input(self.clone()), program.constant(0, self.dtype()));
        let (upper, lower) = if keeps_upper { (kept, zero) } else { (zero, kept) };
        let value = program.select(is_upper, upper, lower);
        store(&mut program, value, &shape, None)
    }
}

/// A `bool` matrix over the last two axes of `shape`, which is not empty, that is true from diagonal `k` up.
///
/// It is a view of one flag for each diagonal.
pub(super) fn upper_mask(shape: &[usize], k: i64) -> Result<NDArray> {
    let (rows, cols) = (shape[shape.len() - 2], shape[shape.len() - 1]);
    let flags = NDArray::build(&[rows + cols - 1], DType::Bool, |flags: &mut [u8]| {
        let (lower, upper) =
            flags.split_at_mut(k.saturating_add(rows as i64 - 1).clamp(0, flags.len() as i64) as usize);
        lower.fill(0);
        upper.fill(1);
        Ok(())
    })?;
    let layout = flags.layout().derive(Dims::from_slice(&[rows, cols]), Dims::from_slice(&[-1, 1]), rows as i64 - 1)?;
    Ok(flags.with_layout(layout).read_only())
}
