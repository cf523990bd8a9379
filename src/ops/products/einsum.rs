//! Einstein summation.

use super::contraction::{Contraction, LABELS, Label};
use super::subscripts;
use crate::array::NDArray;
use crate::error::{Result, ensure, named};
use crate::layout::Dims;
use crate::ops::operand::Operand;

const MAX_OPERANDS: usize = 64;

impl NDArray {
    /// Sums products of `operands` as `spec` says, in NumPy's notation. The result is always a new array.
    ///
    /// The operands are multiplied two at a time, in a greedy order, by matrix products.
    ///
    /// ```
    /// use ndlane::NDArray;
    ///
    /// let a = NDArray::from_slice(&[1.0, 2.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(NDArray::einsum("ij,ij->i", &[(&a).into(), a.into()])?.to_vec::<f64>()?, [5.0, 25.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn einsum(spec: &str, operands: &[Operand]) -> Result<NDArray> {
        named("einsum", || {
            let count = operands.len();
            ensure!((1..=MAX_OPERANDS).contains(&count), Argument, "takes 1 to {MAX_OPERANDS} operands, not {count}");
            let ranks: Dims<usize> = operands.iter().map(|operand| operand.shape().len()).collect();
            let (labels, output) = subscripts::parse(spec, &ranks)?;
            Contraction { extents: extents(operands, &labels)?, output }.run(operands, &labels)
        })
    }
}

/// The extent of each label. A unit axis broadcasts against other operands, but not along a diagonal.
fn extents(operands: &[Operand], labels: &[Vec<Label>]) -> Result<[usize; LABELS]> {
    let mut extents = [1; LABELS];
    for (index, (operand, labels)) in operands.iter().zip(labels).enumerate() {
        let shape = operand.shape();
        for (axis, (&label, &extent)) in labels.iter().zip(shape).enumerate() {
            let known = &mut extents[usize::from(label)];
            let on_diagonal = labels[..axis].iter().position(|&earlier| earlier == label).map(|axis| shape[axis]);
            let fits = on_diagonal.map_or(extent == *known || extent == 1 || *known == 1, |other| other == extent);
            let (letter, other) = (subscripts::letter(label), on_diagonal.unwrap_or(*known));
            ensure!(
                fits,
                Shape,
                "'{}' has size {extent} in operand {index}, of shape {shape:?}, but {other} before",
                letter.map_or("...".into(), String::from)
            );
            if extent != 1 {
                *known = extent;
            }
        }
    }
    Ok(extents)
}
