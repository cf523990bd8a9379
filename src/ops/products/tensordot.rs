//! The products that sum over numbered axes.

use super::contraction::{Contraction, LABELS, Label};
use super::distance::of_two_runs;
use crate::array::NDArray;
use crate::error::{Result, ensure, named};
use crate::kernels::distance::Metric;
use crate::layout::{AxisSet, MAX_RANK, Order, resolve_axis};
use crate::ops::elementwise::{Elementwise, Output};
use crate::ops::operand::{Operand, common_dtype};
use crate::ops::reduce::Reduce;

impl NDArray {
    /// NumPy's `dot`: sums over the last axis of this array and the last but one of `other`, or its only one.
    pub fn dot(&self, other: impl Into<Operand>) -> Result<NDArray> {
        Self::dot_operands([self.into(), other.into()])
    }

    /// The product of each element with each of `other`'s, as a matrix. Both are walked in C order.
    pub fn outer(&self, other: impl Into<Operand>) -> Result<NDArray> {
        Self::outer_operands([self.into(), other.into()])
    }

    /// Sums products over `axes` of this array, paired with `other_axes`. The axes that are left keep their order.
    pub fn tensordot(&self, other: impl Into<Operand>, axes: &[isize], other_axes: &[isize]) -> Result<NDArray> {
        Self::tensordot_operands([self.into(), other.into()], [axes, other_axes])
    }

    /// The sum along a [`diagonal`](Self::diagonal).
    pub fn trace(&self, offset: isize, axis1: isize, axis2: isize) -> Result<NDArray> {
        self.trace_into(offset, [axis1, axis2], Output::NEW)
    }

    pub(crate) fn trace_into(
        &self,
        offset: isize,
        axes: [isize; 2],
        Output { dtype, out }: Output<'_>,
    ) -> Result<NDArray> {
        named("trace", || self.diagonal(offset, axes[0], axes[1])?.sum(Reduce { dtype, out, ..Reduce::over(-1) }))
    }

    pub(crate) fn dot_operands([a, b]: [Operand; 2]) -> Result<NDArray> {
        if let (Some(a), Some(b), 1) = (a.as_typed(), b.as_typed(), a.shape().len())
            && let Some(sum) = of_two_runs(a, b, Metric::Dot)
        {
            return named("dot", || NDArray::full(&[], sum, a.dtype(), Order::C));
        }
        named("dot", || match (a.shape().len(), b.shape().len()) {
            (0, _) | (_, 0) => Elementwise::Multiply.apply(&[a, b], Output::NEW),
            (1, _) | (_, 1 | 2) => Self::matmul_operands([a, b, Operand::NONE], None),
            _ => Self::tensordot_operands([a, b], [&[-1], &[-2]]),
        })
    }

    pub(crate) fn outer_operands(operands: [Operand; 2]) -> Result<NDArray> {
        named("outer", || {
            let dtype = common_dtype(&operands);
            let (a, b) = (operands[0].to_array(dtype)?, operands[1].to_array(dtype)?);
            a.reshaped(&[a.size(), 1], Order::C)?.multiply(b.reshaped(&[b.size()], Order::C)?)
        })
    }

    pub(crate) fn tensordot_operands(operands: [Operand; 2], [a_axes, b_axes]: [&[isize]; 2]) -> Result<NDArray> {
        named("tensordot", || {
            let [a, b] = operands.each_ref().map(Operand::shape);
            ensure!(a_axes.len() == b_axes.len(), Argument, "axes {a_axes:?} and {b_axes:?} differ in number");
            let a_free = AxisSet::resolve(a_axes, a.len())?.complement(a.len());
            let b_free = AxisSet::resolve(b_axes, b.len())?.complement(b.len());
            let a_labels: Vec<Label> = (0..a.len() as Label).collect();
            let mut b_labels: Vec<Label> = (MAX_RANK as Label..).take(b.len()).collect();
            for (&a_axis, &b_axis) in a_axes.iter().zip(b_axes) {
                let (a_axis, b_axis) = (resolve_axis(a_axis, a.len())?, resolve_axis(b_axis, b.len())?);
                let fits = a[a_axis] == b[b_axis];
                ensure!(fits, Shape, "axis {a_axis} of shape {a:?} does not fit axis {b_axis} of shape {b:?}");
                b_labels[b_axis] = a_labels[a_axis];
            }
            let mut extents = [1; LABELS];
            extents[..a.len()].copy_from_slice(a);
            extents[MAX_RANK..][..b.len()].copy_from_slice(b);
            let output = a_free.iter().map(|axis| a_labels[axis]).chain(b_free.iter().map(|axis| b_labels[axis]));
            Contraction { extents, output: output.collect() }.run(&operands, &[a_labels, b_labels])
        })
    }
}
