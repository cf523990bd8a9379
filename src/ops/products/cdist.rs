//! The distances between all pairs of sub-arrays.

use super::widening::{in_bands, write_widened};
use crate::array::NDArray;
use crate::dtype::{DType, with_float};
use crate::error::{Result, ensure, named};
use crate::kernels::distance::{self, Metric, Real};
use crate::kernels::gemm::Matrix;
use crate::layout::{Axes, Dims, MAX_SIZE, Order, Slice};
use crate::ops::operand::{Operand, common_dtype};
use crate::ops::reduce::Reduce;

impl NDArray {
    /// The distance from each sub-array along `axes` to each of `other`'s, as a matrix: `float64` for integers.
    ///
    /// No distance is lost to cancellation. In `float32` each is within 1e-4, relative.
    ///
    /// ```
    /// use ndlane::{Metric, NDArray};
    ///
    /// let points = NDArray::from_slice(&[0.0, 0.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(points.cdist(&points, Metric::Euclidean, -1, None)?.to_vec::<f64>()?, [0.0, 5.0, 5.0, 0.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn cdist(
        &self,
        other: impl Into<Operand>,
        metric: Metric,
        axes: impl Into<Axes>,
        out: Option<&NDArray>,
    ) -> Result<NDArray> {
        Self::cdist_operands([self.into(), other.into()], metric, &axes.into(), out)
    }

    /// The same, where the first operand may be weak too.
    pub(crate) fn cdist_operands(
        operands: [Operand; 2],
        metric: Metric,
        axes: &Axes,
        out: Option<&NDArray>,
    ) -> Result<NDArray> {
        named("cdist", || {
            let [a, b] = operands.each_ref().map(Operand::shape);
            let extents = |shape: &[usize]| -> Result<Dims<usize>> {
                Ok(axes.resolve(shape.len())?.iter().map(|axis| shape[axis]).collect())
            };
            let (a_extents, b_extents) = (extents(a)?, extents(b)?);
            let fits = a_extents == b_extents;
            ensure!(fits, Shape, "shapes {a:?} and {b:?} differ along the axes ({a_extents:?} vs {b_extents:?})");

            let common = common_dtype(&operands);
            let dtype = common.float_or_double();
            let compares_integers = metric == Metric::Hamming && common.is_integer() && common.itemsize() == 8;
            let (loaded, computed) = if compares_integers { (common, common) } else { (dtype, dtype.computed_as()) };
            let [a, b] = operands.map(|operand| rows_of(&operand.into_typed(loaded)?, axes));
            let (a, b) = (a?, b?);
            write_widened(&[a.shape()[0], b.shape()[0]], [dtype, dtype.computed_as()], out, &[&a, &b], &|table| {
                in_bands([&a, &b], [Some([0, 0]), Some([0, 1])], computed, [table; 2], &|[a, b], [table, _]| {
                    if compares_integers {
                        return table.assign(integer_mismatches(a, b)?);
                    }
                    // SAFETY: all three are matrices of `T`, and `table` is writable and overlaps no other.
                    with_float!(computed, T => unsafe { distance::cdist::<T>(metric, matrix(a), matrix(b), matrix(table)) })
                })
            })
        })
    }
}

/// A matrix with a contiguous row for each sub-array along `axes`.
fn rows_of(array: &NDArray, axes: &Axes) -> Result<NDArray> {
    let along = axes.resolve(array.ndim())?;
    let across = along.complement(array.ndim());
    let moved = array.with_layout(array.layout().select_axes(across.iter().chain(along.iter()))?);
    let rows = moved.reshaped(&[across.span(array.shape()), along.span(array.shape())], Order::C)?;
    if rows.strides()[1] == 1 { Ok(rows) } else { rows.copy() }
}

/// # Safety
/// The array has two axes and holds `T`.
unsafe fn matrix<T: Real>(array: &NDArray) -> Matrix<'_, T> {
    let (shape, strides) = (array.shape(), array.strides());
    // SAFETY: these are the array's own elements.
    unsafe { Matrix::new(array.origin().cast(), [shape[0], shape[1]], [strides[0], strides[1]]) }
}

/// The Hamming distances between rows of 64-bit integers, which floats cannot tell apart.
fn integer_mismatches(a: &NDArray, b: &NDArray) -> Result<NDArray> {
    let table = NDArray::unwritten(&[a.shape()[0], b.shape()[0]], DType::Float64, Order::C)?;
    let height = MAX_SIZE / (b.shape()[0].max(1) * b.shape()[1].max(1));
    for first in (0..a.shape()[0]).step_by(height) {
        let stop = a.shape()[0].min(first + height);
        let band = [Slice::Range { start: Some(first as isize), stop: Some(stop as isize), step: 1 }];
        a.slice(&band)?.expand_dims(&[1])?.distance(b, Metric::Hamming, Reduce::over(2).out(&table.slice(&band)?))?;
    }
    Ok(table)
}
