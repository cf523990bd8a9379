//! Sums of products of arrays whose axes are labelled, which come down to matrix products.

use super::widening::{narrowed, widened};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::Program;
use crate::error::Result;
use crate::kernels::elementwise::arithmetic;
use crate::layout::{Dims, Order, checked_size};
use crate::ops::destination::store;
use crate::ops::operand::{Operand, common_dtype};
use crate::ops::reduce::{Reduce, Reduction};

/// Names an axis. Axes with one label run together.
pub(super) type Label = u8;
pub(super) const LABELS: usize = 128;

/// The fewest rows or columns of a matrix that repay a product of their own.
const LEAST_SIDE: f64 = 64.0;

/// One bit for each label.
type LabelSet = u128;

#[inline(never)]
fn set_of(labels: &[Label]) -> LabelSet {
    labels.iter().fold(0, |set, &label| set | 1 << label)
}

/// Those of `labels` that are in `set`, in their order.
#[inline(never)]
fn among(labels: &[Label], set: LabelSet) -> Vec<Label> {
    labels.iter().copied().filter(|&label| set >> label & 1 == 1).collect()
}

/// An array with a distinct label for each axis, and no unit axis.
struct Tensor {
    array: NDArray,
    labels: Vec<Label>,
}

impl Tensor {
    /// Drops the unit axes, and takes the diagonal of axes that have one label.
    fn new(array: &NDArray, axis_labels: &[Label]) -> Result<Self> {
        let (mut labels, mut shape, mut strides) = (Vec::new(), Dims::new(), Dims::<isize>::new());
        for (axis, &label) in axis_labels.iter().enumerate().filter(|&(axis, _)| array.shape()[axis] > 1) {
            if let Some(earlier) = labels.iter().position(|&other| other == label) {
                strides[earlier] += array.strides()[axis];
            } else {
                labels.push(label);
                shape.push(array.shape()[axis]);
                strides.push(array.strides()[axis]);
            }
        }
        Ok(Self { array: array.with_layout(array.layout().derive(shape, strides, 0)?), labels })
    }

    fn set(&self) -> LabelSet {
        set_of(&self.labels)
    }

    /// The view with an axis for each of `labels`: a unit one, where this tensor has none.
    #[inline(never)]
    fn arranged(&self, labels: &[Label]) -> Result<NDArray> {
        let axis = |label| self.labels.iter().position(|own| own == label);
        let describe =
            |label| axis(label).map_or((1, 0), |axis| (self.array.shape()[axis], self.array.strides()[axis]));
        let (shape, strides) = labels.iter().map(describe).unzip();
        Ok(self.array.with_layout(self.array.layout().derive(shape, strides, 0)?))
    }

    /// Whether one stride walks the axes of `labels`.
    #[inline(never)]
    fn has_as_one_axis(&self, labels: &[Label]) -> Result<bool> {
        let part = self.arranged(labels)?;
        Ok(part.layout().reshape(&[part.size()], Order::C)?.is_some())
    }
}

/// The extent of each label, and the labels of the result.
pub(super) struct Contraction {
    pub(super) extents: [usize; LABELS],
    pub(super) output: Vec<Label>,
}

impl Contraction {
    /// Multiplies `operands` and sums over the labels that the output lacks. Each axis has its label's extent, or 1.
    pub(super) fn run(&self, operands: &[Operand], labels: &[Vec<Label>]) -> Result<NDArray> {
        let (dtype, shape) = (common_dtype(operands), self.shape(&self.output));
        checked_size(&shape)?;
        if operands.iter().any(|operand| operand.shape().contains(&0)) {
            return NDArray::zeros(&shape, dtype, Order::C);
        }
        let computed = if dtype.is_half() { DType::Float32 } else { dtype };
        let mut tensors = Vec::new();
        for (operand, labels) in operands.iter().zip(labels) {
            tensors.push(Tensor::new(&widened(operand.clone().into_typed(dtype)?, computed)?, labels)?);
        }
        let output = among(&self.output, tensors.iter().fold(0, |set, tensor| set | tensor.set()));
        while tensors.len() > 2 {
            let (first, second, kept) = self.cheapest_pair(&tensors);
            let (b, a) = (tensors.remove(second), tensors.remove(first));
            let mut labels = among(&a.labels, kept);
            labels.extend_from_slice(&among(&b.labels, kept & !a.set()));
            tensors.push(self.contract(a, b, &labels)?);
        }
        let last = tensors.remove(0);
        let result = match tensors.pop() {
            Some(other) => self.contract(last, other, &output)?,
            None => self.multiply_and_sum(&[&last], &output)?,
        };
        narrowed(result.array.reshaped(&shape, Order::C)?, dtype, None)
    }

    fn extent(&self, label: Label) -> usize {
        self.extents[usize::from(label)]
    }

    #[inline(never)]
    fn shape(&self, labels: &[Label]) -> Dims<usize> {
        labels.iter().map(|&label| self.extent(label)).collect()
    }

    #[inline(never)]
    fn span(&self, mut set: LabelSet) -> f64 {
        let mut span = 1.0;
        while set != 0 {
            span *= self.extents[set.trailing_zeros() as usize] as f64;
            set &= set - 1;
        }
        span
    }

    /// The two tensors whose product shrinks the data most, or else takes least work, and the labels that it keeps.
    fn cheapest_pair(&self, tensors: &[Tensor]) -> (usize, usize, LabelSet) {
        let sets: Vec<LabelSet> = tensors.iter().map(Tensor::set).collect();
        let (mut best, mut least_cost) = ((0, 1, 0), [f64::INFINITY; 2]);
        for second in 1..sets.len() {
            for first in 0..second {
                let others = sets.iter().enumerate().filter(|&(index, _)| index != first && index != second);
                let both = sets[first] | sets[second];
                let kept = both & others.fold(set_of(&self.output), |needed, (_, set)| needed | set);
                let cost = [self.span(kept) - self.span(sets[first]) - self.span(sets[second]), self.span(both)];
                if cost < least_cost {
                    (best, least_cost) = ((first, second, kept), cost);
                }
            }
        }
        best
    }

    /// The product of two tensors as a new, C-contiguous one with the labels `output`.
    fn contract(&self, a: Tensor, b: Tensor, output: &[Label]) -> Result<Tensor> {
        let kept = set_of(output);
        let (a_needed, b_needed) = (kept | b.set(), kept | a.set());
        let (a, b) = (self.keeping(a, a_needed)?, self.keeping(b, b_needed)?);
        let shared = a.set() & b.set();
        let (mut batch, summed) = (among(output, shared), among(&a.labels, shared & !kept));
        let (rows, columns) = (among(output, !b.set()), among(output, !a.set()));
        let mut sides = [&rows[..], &columns[..]];
        if summed.is_empty() || (rows.is_empty() && columns.is_empty() && !batch.is_empty()) {
            return self.multiply_and_sum(&[&a, &b], output);
        }
        let array = NDArray::unwritten(&self.shape(output), a.array.dtype(), Order::C)?;
        let result = Tensor { array, labels: output.into() };
        // Outer axes that would force a copy join the batch, if it costs less to read the other operand for each.
        for (side, tensor) in [&a, &b].into_iter().enumerate() {
            while let [outer, inner @ ..] = sides[side]
                && self.span(set_of(inner)) >= self.span(set_of(sides[1 - side])).max(LEAST_SIDE)
                && !(tensor.has_as_one_axis(sides[side])? && result.has_as_one_axis(sides[side])?)
            {
                batch.push(*outer);
                sides[side] = inner;
            }
        }
        let [rows, columns] = sides;
        let as_matrices = |tensor: &Tensor, rows: &[Label], columns: &[Label]| -> Result<(NDArray, Dims<usize>)> {
            let array = tensor.arranged(&[&batch[..], rows, columns].concat())?;
            let mut shape = Dims::from_slice(&array.shape()[..batch.len()]);
            shape.extend([rows, columns].map(|labels| self.shape(labels).iter().product()));
            Ok((array, shape))
        };
        let input = |tensor, rows, columns| {
            let (array, shape) = as_matrices(tensor, rows, columns)?;
            array.reshaped(&shape, Order::C)
        };
        let (left, right) = (input(&a, rows, &summed)?, input(&b, &summed, columns)?);
        let (target, shape) = as_matrices(&result, rows, columns)?;
        match target.layout().reshape(&shape, Order::C)? {
            Some(layout) => drop(left.matmul_with(right, Operand::NONE, Some(&target.with_layout(layout)))?),
            None => target.assign(left.matmul(right)?.reshaped(target.shape(), Order::C)?)?,
        }
        Ok(result)
    }

    /// `tensor`, summed over the labels that are not `needed`.
    #[inline(never)]
    fn keeping(&self, tensor: Tensor, needed: LabelSet) -> Result<Tensor> {
        let labels = among(&tensor.labels, needed);
        if labels == tensor.labels { Ok(tensor) } else { self.multiply_and_sum(&[&tensor], &labels) }
    }

    /// As [`Self::contract`], but element by element, for where no element is used twice in a sum.
    fn multiply_and_sum(&self, factors: &[&Tensor], output: &[Label]) -> Result<Tensor> {
        let mut labels = output.to_vec();
        labels.extend_from_slice(&among(&factors[0].labels, !set_of(output)));
        let (shape, dtype) = (self.shape(&labels), factors[0].array.dtype());
        checked_size(&shape)?;
        let mut program = Program::default();
        let mut product = program.input(factors[0].arranged(&labels)?);
        for factor in &factors[1..] {
            let factor = program.input(factor.arranged(&labels)?);
            product = program.apply(arithmetic::multiply, &[product, factor], dtype);
        }
        let summed: Dims<isize> = (output.len() as isize..labels.len() as isize).collect();
        let array = match summed.as_slice() {
            [] => store(&mut program, product, &shape, None)?,
            axes => Reduction::Sum.run(&mut program, product, &shape, &Reduce::over(axes).dtype(dtype))?,
        };
        Ok(Tensor { array, labels: output.into() })
    }
}
